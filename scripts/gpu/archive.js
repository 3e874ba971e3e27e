// Reads an archive of the hardware suite into memory, and refuses one that cannot be trusted.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { list } from 'tar';
import { z } from 'zod';

const FORMAT = 'cuda-triage-hardware';
const VERSION = 1;
const MAX_BYTES = 2 ** 28;

/** Its message is for the user, and completes "This archive cannot be checked: ". */
export class UnusableArchive extends Error {}

const Expected = z.strictObject({
  families: z.array(z.string()).min(1),
  cause: z.string().nullish(),
  line: z.number().optional(),
  kernel: z.string().optional()
});
const Measurement = z.object({
  question: z.enum(['control', 'moment', 'value']),
  label: z.string(),
  blocking: z.boolean(),
  cells: z.array(z.string()),
  stage: z.string(),
  reading: z.looseObject({})
});
const Test = z.object({
  id: z.string(),
  outcome: z.enum(['passed', 'failed', 'skipped', 'unfinished']),
  reason: z.string(),
  outputs: z.record(z.string(), Expected.nullable()),
  measurements: z.array(Measurement),
  figures: z.record(z.string(), z.number()).default({})
});
const Run = z.object({
  standIn: z.boolean(),
  started: z.string(),
  seconds: z.number(),
  machine: z.looseObject({ gpu: z.string(), torch: z.string() }),
  modes: z.record(z.string(), z.unknown()),
  problems: z.array(z.string()),
  tests: z.array(Test)
});
const Manifest = z.object({ sha256: z.record(z.string(), z.string()) });

/** @typedef {z.infer<typeof Run>} Run @typedef {Map<string, Buffer>} Files */

/** @param {string} path @returns {Promise<Files>} */
async function unpack(path) {
  const found = fs.statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile() || !found.size) {
    throw new UnusableArchive(found?.isFile() ? 'it is empty.' : 'there is no such file.');
  }
  const entries = new Map();
  let bytes = 0;
  try {
    await list({
      file: path,
      strict: true,
      onReadEntry: entry => {
        bytes += entry.size;
        if (entry.type === 'File' && bytes <= MAX_BYTES) {
          const chunks = [];
          entries.set(entry.path.replace(/^\.\//, ''), chunks);
          entry.on('data', chunk => chunks.push(chunk));
        }
      }
    });
  } catch (error) {
    throw new UnusableArchive(`it is damaged, or no .tar.gz file (${error.message}).`);
  }
  if (bytes > MAX_BYTES) {
    throw new UnusableArchive('it holds far more than the hardware suite writes.');
  }
  return new Map([...entries].map(([name, chunks]) => [name, Buffer.concat(chunks)]));
}

/** Undefined for a file that is missing or is not JSON. @param {Buffer | undefined} content */
export function parseJson(content) {
  try {
    return JSON.parse(String(content));
  } catch {
    return undefined;
  }
}

/** @param {z.ZodType} schema @param {Files} files @param {string} name */
function readAs(schema, files, name) {
  const { data, error } = schema.safeParse(parseJson(files.get(name)));
  if (error) {
    throw new UnusableArchive(`${name} is damaged.\n${z.prettifyError(error)}`);
  }
  return data;
}

/** @param {Files} files */
function verify(files) {
  const { format, version } = parseJson(files.get('manifest.json')) ?? {};
  if (format !== FORMAT) {
    throw new UnusableArchive('it was not made by gpu-tests/run.py.');
  }
  if (version !== VERSION) {
    throw new UnusableArchive(`its format is version ${version}, and this reads ${VERSION}.`);
  }
  const { sha256 } = readAs(Manifest, files, 'manifest.json');
  for (const name of new Set([...Object.keys(sha256), ...files.keys()])) {
    if (!files.has(name)) {
      throw new UnusableArchive(`${name} is missing from it.`);
    }
    const digest = createHash('sha256').update(files.get(name)).digest('hex');
    if (name !== 'manifest.json' && digest !== sha256[name]) {
      throw new UnusableArchive(`${name} was changed or added after the run.`);
    }
  }
}

/** @param {string} path @returns {Promise<{run: Run, files: Files}>} */
export async function readArchive(path) {
  const files = await unpack(path);
  verify(files);
  const run = readAs(Run, files, 'run.json');
  const outputs = run.tests.flatMap(test => Object.keys(test.outputs));
  const missing = outputs.find(name => !files.has(`results/${name}`));
  if (missing) {
    throw new UnusableArchive(`results/${missing} is missing from it.`);
  }
  return { run, files };
}
