import { expect, test } from 'vitest';
import { currentLine } from '../currentLine.js';
import { isComplete, MAX_EXECUTIONS, MAX_SOURCE_CHARACTERS } from '../history.js';
import { MAX_ECHOES } from '../incident.js';
import { needsRestart } from '../investigation.js';
import { opensIncident } from '../reducer.js';
import { ASSERT, ASSERTION, Story } from './story.js';

const CUBLAS = 'CUDA error: CUBLAS_STATUS_NOT_INITIALIZED';
const MEMORY = 'CUDA out of memory';

test('assertion lines in one cell, and the error in the next', () => {
  const story = new Story().run('loss()', { prints: ASSERTION });
  const { id } = story.incident;
  story.run('report()', { raises: ASSERT });
  expect(story.incident).toMatchObject({
    id,
    echoCount: 0,
    place: { cellId: 'report()', line: 1 },
    findings: [{ cause: 'class-label' }]
  });
});

test('a library error whose assertion comes in the next cell', () => {
  const { incident } = new Story()
    .run('linear()', { raises: CUBLAS })
    .run('pass', { prints: ASSERTION });
  expect(incident.place.cellId).toBe('linear()');
  expect(incident.findings).toMatchObject([
    { family: 'device-assert', sticky: true },
    { family: 'cublas' }
  ]);
});

test('a library error long before is another incident', () => {
  const { incident } = new Story()
    .run('linear()', { raises: CUBLAS })
    .run('fine()')
    .run('loss()', { raises: ASSERT });
  expect(incident).toMatchObject({
    place: { cellId: 'loss()' },
    findings: [{ family: 'device-assert' }]
  });
});

test('every spelling of an illegal access is one incident', () => {
  const { incident } = new Story()
    .run('print(x)', {
      raises: 'cuda runtime error (77) : an illegal memory access was encountered'
    })
    .run('y = x * 2', { raises: 'copy_if failed to synchronize: cudaErrorIllegalAddress' })
    .run('linear()', { raises: 'CUDA error: CUBLAS_STATUS_INTERNAL_ERROR' });
  expect(incident).toMatchObject({ echoCount: 2, place: { cellId: 'print(x)' } });
  expect(incident.findings[0].family).toBe('illegal-access');
});

test('a script’s failure does not hide a broken kernel', () => {
  const { incident } = new Story()
    .run('a()', { raises: ASSERT })
    .run('!python b.py', { prints: `RuntimeError: ${MEMORY}` });
  expect(incident.findings).toMatchObject([{ family: 'device-assert', sticky: true }]);
});

const ILLEGAL = 'CUDA error: an illegal memory access was encountered';
const SCRIPT = `Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nRuntimeError: ${ASSERT}\n`;

test.each([
  ['a raised error', { raises: ASSERT }, true],
  ['the kernel’s assertion', { prints: ASSERTION }, true],
  ['a printed error', { prints: `RuntimeError: ${ASSERT}\n` }, false],
  ['a program’s assertion', { prints: ASSERTION + SCRIPT }, false],
  ['an assertion that Ray passes on', { prints: `(Trainer pid=7) ${ASSERTION}` }, false]
])('whether %s breaks the kernel', (_, shown, broken) => {
  const story = new Story().run('step()', shown);
  expect([story.incident.findings[0].sticky, needsRestart(story.state)]).toEqual([true, broken]);
});

test('an assertion stops counting once its traceback shows that it was a program’s', () => {
  const story = new Story().run('launch()', { prints: ASSERTION });
  story.run('launch()', { id: story.incident.id, prints: ASSERTION + SCRIPT });
  expect(needsRestart(story.state)).toBe(false);
});

test.each([MEMORY, ASSERT, ILLEGAL])('a printed error does not swallow a later %s', raises => {
  const story = new Story().run('a()', { prints: `RuntimeError: ${ASSERT}\n` });
  const alone = new Story().run('b()', { raises }).incident.findings;
  expect(story.run('b()', { raises }).incident).toMatchObject({
    id: story.state.history.at(-1)!.id,
    echoCount: 0,
    findings: alone.map(({ family, sticky }) => ({ family, sticky, unproven: false }))
  });
});

test('in one cell, a raised error comes before a printed one', () => {
  const story = new Story().run('a()', { prints: SCRIPT, raises: MEMORY });
  expect(story.incident.findings[0].family).toBe('out-of-memory');
  expect(needsRestart(story.state)).toBe(false);
});

test('an assertion in the next cell proves a printed error', () => {
  const story = new Story().run('a()', { prints: `${ASSERT}\n` }).run('b()', { prints: ASSERTION });
  expect([story.incident.place.cellId, needsRestart(story.state)]).toEqual(['a()', true]);
});

test('a recurrence is a new incident', () => {
  const story = new Story().run('a()', { raises: MEMORY });
  const { kernel: before, incident } = story;
  const failure = { execution: incident.execution, found: [], traceback: '' };
  story.run('a()', { raises: MEMORY });
  expect(story.incident.id).toBe(story.state.history.at(-1)!.id);
  expect(opensIncident(before, story.kernel, { type: 'failure-seen', failure })).toBe(true);
});

test('a warning opens no incident, and is used once something fails', () => {
  const story = new Story().run('import torch', {
    prints: 'UserWarning: GPU with CUDA capability sm_120 is not compatible with this\n'
  });
  expect(story.state.incident).toBeNull();
  expect(story.run('linear()', { raises: CUBLAS }).incident.findings[0].family).toBe(
    'arch-mismatch'
  );
  expect(story.restart().run('linear()', { raises: CUBLAS }).incident.findings[0].family).toBe(
    'cublas'
  );
});

test('a frame goes to the cell whose text agrees, not to the count that it cites', () => {
  const frames = ['Cell In[2], line 2, in step()\n----> 2     return loss.item()'];
  const { incident } = new Story()
    .run('\ndef step():\n    return loss.item()', { cellId: 'definition' })
    .run('a = 1\nb = 2')
    .run('step()', { raises: ASSERT, frames });
  expect(incident.place).toMatchObject({ cellId: 'definition', line: 3 });
});

test('echoes and history are bounded', () => {
  const story = new Story();
  for (let n = 0; n < MAX_EXECUTIONS + 50; n++) {
    story.run('a()', { raises: n < 30 ? ASSERT : undefined });
  }
  expect(story.incident.echoes).toHaveLength(MAX_ECHOES);
  expect(story.incident.echoCount).toBe(29);
  expect(story.state.history).toHaveLength(MAX_EXECUTIONS);
  expect(isComplete(story.state.history)).toBe(false);
  story.run('#'.repeat(MAX_SOURCE_CHARACTERS - 3));
  expect(story.state.history).toHaveLength(2);
});

test.each([
  ['a\nstep()\nstep()', 3],
  ['# new\na\n  step()\nb\n  step()', 5],
  ['a\nstep()', null],
  ['a\nb', null]
])('the second of two equal lines, in %j', (source, line) => {
  expect(
    currentLine({ session: null, cellId: 'c', source: 'a\nstep()\nstep()', line: 3 }, source)
  ).toBe(line);
});
