// Finds secrets by their own shape, or by the name that they are given.

const SECRET = '<secret>';
const SHAPES: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[^\0]*?(?:-----END [A-Z ]*-----|(?=\n\0)|$)/g, SECRET],
  [/:\/\/(?:[^\s/:]{0,200}:(?!\d+\/)\S{1,300}|[^\s/]{1,500})@[\w.-]*/g, '://<credentials>@<host>'],
  // Signed links keep their secrets in the query, and webhooks in the path.
  [/(:\/\/[^\s?'"]{1,2000})\?[^\s'"]+/g, '$1?<query>'],
  [
    /(https?:\/\/(?:(?:hooks?\.[\w.-]+|[\w.-]*webhook[\w.-]*|hc-ping\.com|ntfy\.sh|maker\.ifttt\.com)\/|[^\s'"]{1,200}?\/(?:(?:web)?hooks?\w{0,2}\/|bot(?=\d))))[^\s'"]+/gi,
    `$1${SECRET}`
  ],
  [/\b(Bearer|Basic|Token) (?=[\w.-]{1,40}[\dA-Z]|[a-z]{16})[\w.~+/=-]{12,}/g, `$1 ${SECRET}`],
  // A pair of a user's name and a password.
  [
    /((?:auth|credentials?|creds|login)\w{0,20}["']?\s*(?:[:=]\s*)?[([]\s*)(["'])[^"'\n]{1,200}\2(\s*,\s*)(["'])(?:(?!\4).){1,200}\4/gi,
    `$1$2<user>$2$3$4${SECRET}$4`
  ],
  [/(\blogin\((?:key=|[\w.]+, *)?)(["'])[^"'\n]{6,200}\2(?=\))/g, `$1$2${SECRET}$2`],
  [/(\b(?:curl|wget)\b.{0,300}? (?:-u|--user)[ =]["']?)[^\s"']+/g, `$1<credentials>`],
  [
    /(\b(?:sshpass -p ?|mysql\b.{0,200}? -p|docker login\b.{0,200}? -p |add-authtoken ))\S+/g,
    `$1${SECRET}`
  ],
  [
    /\b(?:hf_|gsk_|r8_|[sr]k_live_|dapi)(?=[a-z]*[A-Z\d])[A-Za-z\d]{16,}|\b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abprs]-|nvapi-|pypi-Ag|ya29\.|AKIA|ASIA|AIza|eyJ)[\w.-]{16,}|\b[\da-f]{32,}\b/g,
    SECRET
  ]
];

/** `name = "value"`, in Python, JSON or YAML, and `"NAME", "value"` in a call. */
const QUOTED =
  /(?<![\w-])([\w-]{1,80})((?:["']?\]?(?:: \w+)? *[:=]|(?<=[A-Z])["'],) *[rbf]?)(["'])((?:(?!\3).){4,2000})\3/g;
/** `NAME=value`, `name: value`, `--name value` and `%env NAME value`. */
const BARE =
  /(?<![\w-])([\w-]{1,80})(=|: |(?<=(?:%env +|--)[\w-]{1,80}) +)(?=([^\s,;()[\]"']{4,2000})(.?))/g;

const SURE_NAME =
  /(?:secret|password|passwd|passphrase|pwd|credentials?|authorization|webhook(?:_url)?|(?:^|_)(?:pass|pw)|(?:api|access|secret|private|license|subscription|account|app|service|auth|client|master|signing|encryption|wandb|kaggle|openai|comet)_?key)$/;
/** A model's tokens are words. */
const MODEL_TOKEN =
  /(?:^|_)(?:[be]os|eo[td]|sos|pad\w*|unk\w*|oov|sep|cls|mask|blank|start|end|stop|next|last|first|new|special|image|audio|video|placeholder|delimiter|prefix|suffix|initializer)_token$/;
const LIKELY_NAME = /(?:key|(?:^|_)(?:api|auth|pat|sas|cookie|dsn))(?:_?\d)?$/;
/** A marker, a path, or something that is filled in later. */
const PLACEHOLDER =
  /^(?:<.*>|\[.*\]|\$?\{.*\}|\$\w+|(?:~|\.{0,2})\/[\w./-]*\.\w+|[\w-]+\.json|None|True|False|null|true|false)$/;

/** Generated text has short runs of small letters, where a name is made of words. */
function looksGenerated(value: string): boolean {
  const runs = value.match(/[a-z]+/g) ?? [];
  return (
    /^[A-Za-z\d+/]{20,}={0,2}$/.test(value) &&
    /[A-Z]/.test(value) &&
    /\d/.test(value) &&
    runs.length > 3 &&
    runs.join('').length / runs.length < 2.4
  );
}

function isSecret(written: string, value: string): boolean {
  const name = written.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();
  if (
    PLACEHOLDER.test(value) ||
    value.includes(SECRET) ||
    /^(?:Bearer|Basic|Token)(?: \{.*\}| )?$/.test(value) ||
    value.includes('<credentials>')
  ) {
    return false;
  }
  if (SURE_NAME.test(name)) {
    return (
      !(name.endsWith('pwd') && value.startsWith('/')) && !/(?:ward|first|second)_pass$/.test(name)
    );
  }
  if (/token(?:_?\d)?$/.test(name) && !MODEL_TOKEN.test(name)) {
    return value.length >= 8;
  }
  const unreadable =
    /^[\w+/=:-]{12,}$/.test(value) &&
    /[a-z]\d+[a-z]|[a-z][A-Z]{2}/.test(value) &&
    !/[a-z]{3}[_/-][a-z]{3}/.test(value);
  return (LIKELY_NAME.test(name) && unreadable) || looksGenerated(value);
}

/** With no quotes it may be code, as in `login(token=saved)` or `token: Tensor`. */
function isCode(separator: string, value: string, next: string): boolean {
  const isName = /^[A-Za-z_][A-Za-z_.]*:?$/.test(value);
  return (
    /[([]/.test(next) ||
    (isName &&
      (/[,)]/.test(next) || /\.|(?:^|_)(?:token|key|password|secret)$|^lambda/i.test(value))) ||
    (separator === ': ' && /^(?:[A-Z]?[a-z]{1,9}|[A-Z][a-z]+Tensor)$/.test(value)) ||
    /^[=-]/.test(value)
  );
}

function withoutBareSecrets(text: string): string {
  let [clean, from] = ['', 0];
  for (const { 0: lead, 1: name, 2: separator, 3: value, 4: next, index } of text.matchAll(BARE)) {
    if (index >= from && !isCode(separator!, value!, next!) && isSecret(name!, value!)) {
      clean += text.slice(from, index + lead.length) + SECRET;
      from = index + lead.length + value!.length;
    }
  }
  return clean + text.slice(from);
}

export function withoutSecrets(text: string): string {
  const shaped = SHAPES.reduce((all, [pattern, instead]) => all.replace(pattern, instead), text);
  return withoutBareSecrets(
    shaped.replace(QUOTED, (whole, name: string, between: string, quote: string, value: string) =>
      isSecret(name, value) ? name + between + quote + SECRET + quote : whole
    )
  );
}
