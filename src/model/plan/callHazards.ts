// What a call may do, judged by its resolved name and by the text of its arguments.
import type { Call, Value } from '../../source/types.js';
import type { HazardKind } from './hazardKinds.js';
import { keyword, lastOf, ownerOf, type Names } from './names.js';
import { changesData, isRemote } from './remote.js';

/** These fetch a file, and do nothing else. */
export const FETCHES_A_FILE =
  /\b(?:urlretrieve|(?:wget|gdown|nltk|opendatasets|spacy\.cli)\.download\w*|(?:hf_hub|snapshot|dataset|competition|model)_download(?:_files?)?|download_(?:url|url_to_file|and_extract_archive|file|to_filename)|utils\.get_file)$/;

/** A method that is common elsewhere counts only on an object from one of these packages. */
const from = (packages: string, methods: string) =>
  new RegExp(`^(?:${packages})\\b.*\\.(?:${methods})$`);
const STORES =
  'boto3|s3fs|gcsfs|adlfs|google\\.cloud\\.storage|azure|minio|paramiko|pysftp|fabric|ftplib|cloudpathlib';
const HTTP = 'requests|httpx|aiohttp|urllib3|(?:self\\.)?(?:session|sess|http)';
const ORM = 'sqlalchemy|sqlmodel';

const CALLEES: [HazardKind, RegExp][] = [
  [
    'uploads',
    /\b(?:push_to_hub\w*|push_to_kaggle|git_push|create_repo|create_commit|f?put_object|copy_object)$/
  ],
  [
    'uploads',
    /\b(?:upload_(?:file|fileobj|folder|large_folder|blob|from_\w+|data)|(?:model|dataset)_upload)$/
  ],
  [
    'uploads',
    /\b(?:competition_submit|dataset_create_\w+|storbinary|storlines|mlflow\.register_model)$/
  ],
  // A new version of an artifact becomes the latest. MLflow's belong to their run.
  ['uploads', /^(?!mlflow\b).*\.(?:log|link)_artifact$/],
  [
    'uploads',
    from(
      STORES,
      'put|put_file|pipe|upload\\w*|copy_from|copy_blob|write_text|write_bytes|mv|rename'
    )
  ],
  ['uploads', from('git|huggingface_hub', 'push')],
  ['deletes-remotely', /\bdelete_(?:objects?|blobs?|bucket|container|repo)$|\bremove_objects?$/],
  ['deletes-remotely', from(STORES, 'delete\\w*|rm|rm_file|rmdir|rmtree|unlink')],
  ['deletes-remotely', from('paramiko|pysftp|fabric', 'remove')],
  [
    'deletes-remotely',
    from(`${HTTP}|wandb|huggingface_hub|mlflow|google\\.cloud`, 'delete(?:_(?!revisions)\\w+)?')
  ],
  [
    'changes-a-database',
    /\.(?:to_sql|to_gbq|write_database|saveAsTable|insertInto|write_pandas|load_table_from_\w+|insert_rows\w*)$/
  ],
  [
    'changes-a-database',
    /\.(?:(?:insert|update|delete|replace)_(?:one|many)|bulk_write|drop_(?:collection|database)|(?:put|update)_item)$/
  ],
  ['changes-a-database', /\.(?:write\b.*\.?jdbc|metadata\.drop_all|flushall|flushdb|upsert)$/],
  ['changes-a-database', from(ORM, 'commit')],
  ['changes-a-database', /^pymongo\.\w+(?:\(\)|\.\w+)*(?<!DataFrame\(\))\.drop$/],
  ['changes-a-database', from('redis', '[hm]?set|setex|delete|[lr]push|[sz]add|incr')],
  ['changes-a-database', from('elasticsearch|opensearchpy', 'index|bulk|delete\\w*')],
  ['sends', from(HTTP, 'post|put|patch')],
  ['sends', /\.(?:sendmail|send_e?mail|chat_postMessage)$/],
  [
    'sends',
    from(
      'smtplib|yagmail|sendgrid|telegram|telebot|slack_sdk|kafka|boto3',
      'send|send_message|publish'
    )
  ],
  ['sends', from('twilio', 'create')],
  [
    'submits-a-job',
    /\.(?:create_training_job|submit_job|start_job_run|(?:fine_tuning\.jobs|batches)\.create|jobs\.create_or_update)$/
  ],
  ['submits-a-job', from('sagemaker', 'fit|deploy')],
  [
    'submits-a-job',
    from('submitit|azureml|google\\.cloud\\.aiplatform', 'submit|map_array|deploy|run')
  ],
  // A new run harms no earlier one, so the user is told, and not asked.
  [
    'starts-a-tracked-run',
    /\b(?:wandb\.init|WandbLogger|mlflow\.start_run|neptune\.init_run|comet_ml\.(?:Experiment|start)|Task\.init)$/
  ],
  ['downloads', FETCHES_A_FILE],
  [
    'waits-for-input',
    /^(?:input|breakpoint)$|\b(?:getpass|set_trace|notebook_login|files\.upload)$/
  ]
];
/** These write to the path that they are given. */
export const WRITES =
  /(?:^|\.)(?:to_(?:csv|parquet|pickle|json|excel|hdf|feather|netcdf|zarr|orc)|(?:save|export|write|sink)\w*|dump|imsave|imwrite)$|\.write\b.*\.(?:parquet|csv|json|orc)$/;
const PATH_IS_SECOND =
  /\b(?:dump|(?:torch|jit|onnx|saved_model)\.save|save_(?:file|image|model)|write_(?:table|dataset|to_dataset))$/;
const PATH_KEYWORD = /path|file|dir|^(?:f|fname|store|where|dst|dest\w*|uri|url)$/;
const RUNS_SQL = /\.(?:execute\w*|exec_driver_sql|sql|query|query_and_wait|run_query|command)$/;
const IN_MEMORY = /\(:memory:\)|^duckdb\.(?!connect)/;

export function opensForWriting(call: Call): boolean {
  const modes = [keyword(call, /^mode$/), ...call.args.slice(0, 2)];
  return (
    /\b(?:open|GFile)$/.test(call.callee) &&
    modes.some(mode => mode?.strings.some(text => /^(?:[wax][bt+]{0,2}|rb?\+b?)$/.test(text)))
  );
}

/** The arguments that may be the path of a writer. */
export function pathArguments({ callee, args, keywords }: Call): Value[] {
  const named = keywords.filter(({ name }) => PATH_KEYWORD.test(name)).map(({ value }) => value);
  const path = args.slice(0, 2).slice(PATH_IS_SECOND.test(callee) && args.length > 1 ? 1 : 0);
  // These take the text to write.
  return /\.write(?:lines|rows?|_text|_bytes)?$/.test(callee) ? [] : [...path, ...named];
}

function storeHazards(call: Call, names: Names): HazardKind[] {
  const { callee, args } = call;
  const remote = (value: Value | undefined) => isRemote(names.textOf(value));
  if (WRITES.test(callee) || opensForWriting(call)) {
    return pathArguments(call).some(remote) ? ['uploads'] : [];
  }
  if (/\.(?:copy\w*|cp|put|move|mv|upload)$/.test(callee) && remote(args[1])) {
    return ['uploads'];
  }
  return /\.(?:rm|rmtree|remove|delete\w*)$/.test(callee) && remote(args[0])
    ? ['deletes-remotely']
    : [];
}

function requestHazards(call: Call, names: Names): HazardKind[] {
  const { callee, args } = call;
  let method = '';
  if (/^urllib\b.*\b(?:urlopen|Request)$/.test(callee)) {
    const data = keyword(call, /^data$/) ?? args[1];
    method =
      names.textOf(keyword(call, /^method$/)) || (data && data.literal !== null ? 'POST' : '');
  } else if (callee.endsWith('.request')) {
    method = names.textOf(keyword(call, /^method$/) ?? args[0]);
  } else if (
    /\.(?:post|put|patch|delete)$/.test(callee) &&
    /^https?:/.test(names.textOf(args[0]))
  ) {
    method = lastOf(callee);
  }
  if (/^delete$/i.test(method)) {
    return ['deletes-remotely'];
  }
  return /^(?:post|put|patch)$/i.test(method) ? ['sends'] : [];
}

export const mayBeOn = (value: Value | null | undefined, names: Names): boolean =>
  Boolean(value) && ![false, null, 0, 'never'].some(off => off === names.literalOf(value!));

export function callHazards(call: Call, names: Names): HazardKind[] {
  const { callee, args, keywords } = call;
  const kinds = CALLEES.filter(([, pattern]) => pattern.test(callee)).map(([kind]) => kind);
  const resumes =
    kinds.includes('starts-a-tracked-run') &&
    mayBeOn(keyword(call, /^(?:resume|run_id|with_id)$/), names);
  if (resumes || (WRITES.test(callee) && mayBeOn(keyword(call, /^push_to_hub$/), names))) {
    return ['uploads'];
  }
  if (RUNS_SQL.test(callee)) {
    const [query] = [...args, ...keywords.map(({ value }) => value)];
    const built = query?.parts.some(
      ({ kind, text }) => kind === 'callee' && /\b(?:insert|update|delete)$/.test(text)
    );
    if (built || changesData(names.textOf(query))) {
      kinds.push('changes-a-database');
    }
  }
  const inMemory = () =>
    [
      ownerOf(callee) + '.',
      ...[args[1], keyword(call, /^con$/)].map(db => names.resolve(db?.name ?? ''))
    ].some(origin => IN_MEMORY.test(origin));
  return [
    ...kinds.filter(kind => kind !== 'changes-a-database' || !inMemory()),
    ...storeHazards(call, names),
    ...requestHazards(call, names)
  ];
}
