// What a shell command may do.
import type { HazardKind } from './hazardKinds.js';
import { changesData, isRemote } from './remote.js';
import { operands, option, type Command } from './shellCommands.js';

/** A program with its subcommand. Options may stand between them, where the pattern has a space. */
const program = (names: string) =>
  new RegExp(`^(?:${names.replaceAll(' ', String.raw` (?:-\S+ (?:[^-\s]\S* )?){0,4}`)})(?![\\w-])`);

const HUB = '(?:huggingface-cli|hf)';
const STORE = '(?:aws s3|gsutil|gcloud storage|s3cmd|s5cmd|rclone|azcopy|(?:hdfs dfs|hadoop fs))';
const PROGRAMS: [HazardKind, RegExp][] = [
  [
    'uploads',
    program(`(?:git|git lfs|dvc|docker|podman) push|${HUB} (?:upload[\\w-]*|repo create)`)
  ],
  ['uploads', program('twine upload|(?:npm|uv|poetry) publish|wandb (?:sync|artifact put)')],
  ['uploads', program('kaggle \\w+ (?:submit|create|version|push)|gh release (?:create|upload)')],
  ['uploads', program('az storage \\w+ (?:upload[\\w-]*|sync)|aws s3api (?:put|copy)-object')],
  ['uploads', /^(?:hdfs dfs|hadoop fs) -(?:put|copyFromLocal)/],
  ['deletes-remotely', program(`${STORE} -?(?:rm|rb|del|delete|remove|purge)|kubectl delete`)],
  ['deletes-remotely', program('az storage \\w+ delete[\\w-]*|aws s3api delete-\\w+|bq rm')],
  ['deletes-remotely', program(`${HUB} repo(?:-files)?(?: \\S+)? delete`)],
  ['changes-a-database', program('bq load|mongoimport|mongorestore|pg_restore|dropdb|dbt run')],
  ['changes-a-database', program('alembic (?:up|down)grade')],
  ['sends', program('mail|mailx|sendmail|mutt')],
  ['submits-a-job', program('sbatch|qsub|bsub|condor_submit|scancel|qdel|ray job submit')],
  ['submits-a-job', program('kubectl (?:apply|create)|sky (?:jobs )?launch|modal (?:run|deploy)')],
  ['submits-a-job', program('gcloud (?:\\S+ ){1,3}(?:submit|create|deploy)|az ml job create')],
  ['installs', program('(?:uv )?pip3? (?:un)?install|uv (?:add|sync)|playwright install')],
  ['installs', program('(?:conda|mamba|micromamba|apt|apt-get|yum|dnf) (?:install|update|remove)')],
  ['downloads', program(`wget|gdown|aria2c|git clone|git lfs pull|dvc pull|${HUB} download`)],
  [
    'downloads',
    program('kaggle \\w+ download|python\\S* spacy download|az storage \\w+ download[\\w-]*')
  ],
  [
    'runs-a-script',
    program('run|python[\\d.]*|bash|sh|torchrun|accelerate|deepspeed|make|srun|ssh')
  ],
  ['runs-a-script', /^(?:\.\/|\$_)/]
];
const COPIES = program(`scp|rsync|${STORE} (?:cp|mv|sync|rsync|copy|copyto|move|put|get)`);
const ON_A_HOST = /^(?:[^\s/:]+@)?[\w.$-]{2,}:/;
const SQL_CLIENT = /^(?:psql|mysql|sqlite3|bq|clickhouse-client|snowsql)$/;
const SENDS_DATA =
  /^(?:-[sSLkfv]*[dFT].*|--(?:data[\w-]*|form|json|upload-file|post-data|post-file)(?:=.*)?)$/;

/** Whether it is an upload depends on where the files go. */
function copyHazard(command: Command): HazardKind[] {
  const valued = /^(?:--(?:ex|in)clude|--profile|--region|--acl|--endpoint-url|-e)$/;
  const words = command.words.filter((_, at) => !valued.test(command.words[at - 1] ?? ''));
  const far = operands({ ...command, words }).map(path => isRemote(path) || ON_A_HOST.test(path));
  if (far.at(-1)) {
    return ['uploads'];
  }
  if (far.includes(true)) {
    return [words.some(word => /^(?:mv|move)$/.test(word)) ? 'deletes-remotely' : 'downloads'];
  }
  // A store's own tool has one end in the store, though a variable hides which.
  return words[0] === 'rsync' || !words.at(-1)!.includes('$') ? [] : ['uploads'];
}

function requestHazard(command: Command): HazardKind[] {
  const { words, text, outputs } = command;
  const method =
    option(command, /^(?:-[a-zA-Z]*X|--request|--method)$/) ?? / -X(\w+)/.exec(text)?.[1];
  const data = words.some(
    word => SENDS_DATA.test(word) && (words[0] === 'curl' || /^--/.test(word))
  );
  if (/^delete$/i.test(method ?? '')) {
    return ['deletes-remotely'];
  }
  if (method ? !/^(?:get|head)$/i.test(method) : data && !words.includes('-G')) {
    return ['sends'];
  }
  const saves =
    outputs.length > 0 || / (?:-[a-zA-Z]*[oO][a-zA-Z]*|--output|--remote-name)\b/.test(text);
  return saves || words[0] === 'wget' ? ['downloads'] : [];
}

export function commandHazards(command: Command): HazardKind[] {
  const { words, text } = command;
  const name = words[0]!;
  if (words.some(word => /^--(?:dry-?run|help)$/.test(word))) {
    return [];
  }
  if (name === 'curl' || name === 'wget') {
    return requestHazard(command);
  }
  if (COPIES.test(text)) {
    return copyHazard(command);
  }
  const kinds = PROGRAMS.filter(([, pattern]) => pattern.test(text)).map(([kind]) => kind);
  if (SQL_CLIENT.test(name) && words.some(changesData)) {
    kinds.push('changes-a-database');
  }
  if (name === 'ssh' && /\s(?:rm|mv|sbatch|qsub)\s/.test(text)) {
    kinds.push(/\s(?:rm|mv)\s/.test(text) ? 'deletes-remotely' : 'submits-a-job');
  }
  const sendsResults =
    / --push[_-]to[_-]hub(?![\w-]|[ =](?:False|false|0))/.test(text) ||
    isRemote(option(command, /^--(?:out|save)[\w-]*$/) ?? '');
  if (sendsResults && kinds.includes('runs-a-script')) {
    kinds.push('uploads');
  }
  return kinds.includes('downloads') ? ['downloads'] : kinds;
}
