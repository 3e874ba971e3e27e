// Checks one archive of the hardware suite against the built library, and prints the report.
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { readArchive, UnusableArchive } from './archive.js';
import { checkBlocking } from './blocking.js';
import { checkOutputs } from './outputs.js';
import { requestFor } from './product.js';

const STAND_IN = 'This is a rehearsal on the simulated GPU. It proves nothing about hardware.';
// Of a long reason, this many lines are shown from the start and from the end.
const REASON_LINES = 8;

/** The archive's text comes from another machine, so it must not control the terminal. */
function print(text, log = console.log) {
  log(stripVTControlCharacters(text).replace(/[^\P{C}\n]| +$/gmu, ''));
}

/** @param {string} title @param {string[]} lines */
function section(title, lines) {
  if (lines.length) {
    print(`\n${title}\n${lines.join('\n').replace(/^/gm, '  ')}`);
  }
}

/** @param {string} id @param {string} text */
function about(id, text) {
  const lines = text.trimEnd().split('\n');
  if (lines.length > 2 * REASON_LINES + 1) {
    lines.splice(REASON_LINES, lines.length - 2 * REASON_LINES, '[...]');
  }
  return [id, ...lines].join('\n  ');
}

/** @param {import('./archive.js').Run} run */
function factsOf({ machine, started, seconds }) {
  const facts = Object.entries(machine).filter(([, value]) => value !== null);
  const shown = value => (typeof value === 'string' ? value : JSON.stringify(value));
  return [...facts.map(([name, v]) => `${name}: ${shown(v)}`), `run: ${started}, ${seconds} s`];
}

/** @param {import('./archive.js').Run['tests']} tests */
function byReason(tests) {
  return [...new Set(tests.map(({ reason }) => reason))].flatMap(reason => {
    const ids = tests.filter(test => test.reason === reason).map(({ id }) => `  ${id}`);
    return [`${reason} (${ids.length})`, ...ids];
  });
}

/** @param {import('./archive.js').Run['modes']} modes */
function changedModes(modes) {
  return Object.entries(modes)
    .filter(([name, request]) => !isDeepStrictEqual(request, requestFor(name)))
    .map(([name]) => `The run's ${name} mode (gpu-tests/modes.json) is not the product's.`);
}

/** @param {Awaited<ReturnType<typeof readArchive>>} archive @returns {boolean} */
function report({ run, files }) {
  const [passed, failed, skipped, unfinished] = ['passed', 'failed', 'skipped', 'unfinished'].map(
    outcome => run.tests.filter(test => test.outcome === outcome)
  );
  if (run.standIn) {
    print(STAND_IN);
  }
  section('Machine', factsOf(run));

  const blocking = checkBlocking(passed.flatMap(({ measurements }) => measurements));
  section('When CUDA_LAUNCH_BLOCKING is read', blocking.moments);
  section('Which values it takes', blocking.values);
  if (!blocking.controlled && (blocking.moments.length || blocking.values.length)) {
    print('\nThese answers settle nothing, because the two controls did not both pass.');
  }
  section('Where that contradicts the product', blocking.contradictions);

  const figures = passed.flatMap(test => Object.entries(test.figures));
  section(
    'Figures',
    figures.map(([name, value]) => `${name}: ${value.toPrecision(3)}`)
  );

  const wrong = passed
    .map(test => [test.id, checkOutputs(test, files).join('\n')])
    .filter(([, text]) => text);
  const problems = [...run.problems, ...changedModes(run.modes)];
  section('Not proven', byReason([...skipped, ...unfinished]));
  section(
    'Failed',
    failed.map(test => about(test.id, [test.reason, ...checkOutputs(test, files)].join('\n')))
  );
  section(
    'Not diagnosed as expected',
    wrong.map(([id, text]) => about(id, text))
  );
  section('Problems with the run', problems);

  // The simulated GPU's answers are its author's, so they cannot show the product to be wrong.
  const contradictions = run.standIn ? 0 : blocking.contradictions.length;
  const faults = failed.length + wrong.length + unfinished.length + problems.length;
  const accepted = passed.length > 0 && !faults && !contradictions;
  const tally = [
    `${passed.length - wrong.length} ${run.standIn ? 'rehearsed' : 'proven'}`,
    `${skipped.length + unfinished.length} not proven`,
    `${failed.length + wrong.length} failed`,
    `${blocking.contradictions.length} contradicted`
  ];
  print(`\n${accepted ? 'Accepted' : 'Rejected'}: ${tally.join(', ')}.`);
  if (!passed.length) {
    print('No test passed, so this archive proves nothing.', console.error);
  } else if (run.standIn) {
    print(STAND_IN);
  }
  return accepted;
}

/** Gives the exit status. @param {string} path */
export async function check(path) {
  try {
    return report(await readArchive(path)) ? 0 : 1;
  } catch (error) {
    if (!(error instanceof UnusableArchive)) {
      throw error;
    }
    print(`${path} cannot be checked: ${error.message}`, console.error);
    return 2;
  }
}
