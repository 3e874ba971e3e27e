// State inside libraries, which no variable holds and a restore does not bring back.
import type { Magic } from '../../source/types.js';
import { lastOf } from '../plan/names.js';

type SetUpKind = 'folder' | 'environment' | 'seed' | 'login' | 'tracked-run' | 'other';

export interface SetUp {
  kind: SetUpKind;
  /** As the user would know it: `wandb.init`, or `%load_ext`. */
  name: string;
}

/** Each global generator is followed like a variable, under a name that no variable can have. */
const [PYTHON, NUMPY, TORCH] = ['<random>', '<numpy.random>', '<torch.random>'];
export const GENERATORS: readonly string[] = [PYTHON, NUMPY, TORCH];

const SEEDS: [RegExp, readonly string[]][] = [
  [/^random\.(?:seed|setstate)$/, [PYTHON]],
  [/^numpy\.random\.(?:seed|set_state)$/, [NUMPY]],
  [/^torch\.(?:random\.)?(?:manual_seed|set_rng_state)$/, [TORCH]],
  [/\b(?:seed_everything|set_seed|set_random_seed)$/, GENERATORS]
];
const DRAWS: [RegExp, string][] = [
  [/^random\.(?!getstate)[a-z]\w*$/, PYTHON],
  [/^numpy\.random\.(?!default_rng|get_state)[a-z]\w*$/, NUMPY],
  [/^sklearn\..*\b(?:train_test_split|shuffle|resample|make_(?!pipe|col|scor)\w+)$/, NUMPY],
  [/^torch\.(?:rand\w*|normal|bernoulli|multinomial|poisson)$|\brandom_split$/, TORCH]
];
const ARRAY_DRAWS: [RegExp, string][] = [
  [/^sample$/, NUMPY],
  [/^(?:normal|uniform|random|bernoulli)_$/, TORCH]
];
/** These are the methods of a Hugging Face dataset. */
const OBJECT_DRAWS: [RegExp, string][] = [[/^(?:shuffle|train_test_split)$/, NUMPY]];
/** With one of these, a draw leaves the global generator alone. */
export const OWN_SEED = /^(?:random_state|generator|seed)$/;

/** These count wherever they are called. */
const CALLS: [RegExp, SetUpKind][] = [
  [/^os\.f?chdir$/, 'folder'],
  [
    /^os\.(?:environ\.(?:update|setdefault|pop|clear)|putenv|unsetenv)$|load_dotenv$/,
    'environment'
  ],
  [/[._](?:seed|seed_all)$|\bseed_everything$|\.set_?(?:rng_)?state$/, 'seed'],
  [/login$/, 'login'],
  [
    /\b(?:wandb\.init|mlflow\.start_run|neptune\.init_run|comet_ml\.start|Task\.init)$/,
    'tracked-run'
  ]
];
/** These count where the result is thrown away. */
const SETS_UP =
  /^(?:(?:set|use|enable|disable|allow|init|install|patch|configure)(?:_\w+)?|(?:set|add)[A-Z]\w+|register\w*|initiali[sz]e|setup|seterr|filterwarnings|simplefilter|basicConfig|pandas|mount|autolog|rc|update|append|insert|extend|_record_memory_history)$/;
/** These only look like set-up. `sys.path` is restored. */
const NO_SET_UP =
  /^(?:builtins|sys\.path)\b|\bset_trace$|^(?:numpy|torch|pandas)\.(?:append|insert)$/;
const MAGICS: [RegExp, SetUpKind][] = [
  [/^(?:cd|pushd|popd)$/, 'folder'],
  [/^(?:env|set_env|dotenv)$/, 'environment'],
  [/^(?:(?:re)?load_ext|autoreload|aimport|matplotlib|config|precision|xmode|alias)$/, 'other']
];

function firstMatch<T>(table: [RegExp, T][], text: string): T | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

export const seededBy = (origin: string): readonly string[] => firstMatch(SEEDS, origin) ?? [];
export const drawnBy = (origin: string): string | undefined => firstMatch(DRAWS, origin);
export const drawnByMethod = (name: string, ofArray: boolean): string | undefined =>
  firstMatch(ofArray ? ARRAY_DRAWS : OBJECT_DRAWS, name);

export function setUpOfCall(origin: string, discarded: boolean): SetUpKind | undefined {
  const isOther = discarded && SETS_UP.test(lastOf(origin)) && !NO_SET_UP.test(origin);
  return firstMatch(CALLS, origin) ?? (isOther ? 'other' : undefined);
}

/** For a store into, or a deletion from, something imported. */
export function setUpOfStore(origin: string): SetUpKind | undefined {
  if (/^os\.environ\b/.test(origin)) {
    return 'environment';
  }
  return /^sys\.path\b/.test(origin) ? undefined : 'other';
}

export function setUpOfMagic({ kind, name, argument }: Magic): SetUpKind | undefined {
  const onlyShows = name === 'env' && !/[= ]/.test(argument);
  return kind === 'line' && !onlyShows ? firstMatch(MAGICS, name) : undefined;
}
