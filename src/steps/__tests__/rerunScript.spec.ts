import { nullTranslator } from '@jupyterlab/translation';
import { describe, expect, it } from 'vitest';
import { ASSERT, Story } from '../../model/__tests__/story.js';
import { endingOf } from '../../model/replayEnding.js';
import { SCRIPTS, wasScriptBlocking } from '../../model/scriptRun.js';
import { foldersEntered, isPlainPath, pathFromRoot } from '../../model/serverPath.js';
import { verdictText } from '../../model/verdictText.js';
import type { ChildrenOutcome } from '../../protocol/replay.js';
import { proposedSteps } from '../catalogue.js';
import { rerunScript } from '../rerunScript.js';

const CELL = '!torchrun --nproc-per-node 2 train.py';
const GUARD =
  'IndexError: CUDA Triage guard (index-range): In embedding, `input[1]` is 200, but no.';
const REACHED = { reached: 3, blocking: true, files: ['/work/./train.py'], exit: 1 };

const traceback = (line: number, error = `RuntimeError: ${ASSERT}`) => [
  'Traceback (most recent call last):',
  `  File "/work/train.py", line ${line}, in <module>`,
  `    step_${line}()`,
  '  File "/env/site-packages/torch/nn/modules/sparse.py", line 190, in forward',
  '    return F.embedding(',
  error
];
const text = (lines: string[]) => `${lines.join('\n')}\n`;
const failed = (error?: string) => new Story().run(CELL, { prints: text(traceback(40, error)) });
const proposed = (story: Story) => proposedSteps(story.kernel, story.incident);

function rerun(prints: string[], children: Partial<ChildrenOutcome> = {}) {
  const story = failed();
  const before = story.incident;
  story
    .send({ type: 'modes-entered', modes: [SCRIPTS], before })
    .send({ type: 'replay-began', replay: { total: 1, id: 'replay' }, steps: [] })
    .run(CELL, { prints: text(prints) });
  const outcome = {
    ...{ count: 2, startedAt: 0, duration: 1, outcome: 'ok' as const, asBefore: true },
    ...{ raised: null, errors: [], children: { ...REACHED, ...children } }
  };
  const execution = story.state.history.at(-1)!;
  const seen = { execution, traceback: '', stderr: '', earlierError: null, isLast: true, outcome };
  const ending = endingOf(story.state, before, seen, false);
  story.send({ type: 'replay-judged', blocking: 'off', ending });
  const attempt = story.state.attempts.at(-1)!;
  return {
    story,
    reach: ending.script?.reach,
    trusted: wasScriptBlocking(attempt, story.incident),
    says: verdictText(attempt, attempt.replay!, nullTranslator.load(''))
  };
}

describe('running a script again', () => {
  it('is the only step after a late error in a script', () => {
    expect(proposed(failed())).toEqual([rerunScript]);
  });

  it.each([
    ['the kernel’s own fault', new Story().run('step()', { raises: ASSERT })],
    ['out of memory', failed('RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB')],
    ['a guard’s error', failed(GUARD)]
  ])('is not offered for %s', (_, story) => {
    expect(proposed(story)).not.toContain(rerunScript);
  });

  it('takes the line of the rank that a guard stopped, from interleaved tracebacks', () => {
    const other = traceback(77, 'RuntimeError: Connection closed by peer');
    const lines = traceback(12, GUARD).flatMap((line, at) => [
      `[rank0]: ${other[at]}`,
      `[rank1]: ${line}`
    ]);
    const { story, says } = rerun(lines);
    expect(says).toBe('The error moved to its real line.');
    expect(story.incident.findings[0]).toMatchObject({
      rank: 1,
      frames: [{ file: '/work/train.py', line: 12 }]
    });
    expect(proposed(story)).toEqual([]);
  });

  it.each([GUARD, `${GUARD}${' Mend the table.'.repeat(8)}`])(
    'shows the guard’s sentence without what other processes print next',
    guard => {
      const { story } = rerun([...traceback(12, guard), '1.3423', 'Epoch 1 of 3']);
      expect(story.incident.findings[0].explanation).toContain(
        `${guard.split('): ')[1]} It happened in a separate process`
      );
    }
  );

  it.each<[Partial<ChildrenOutcome>, string]>([
    [{}, 'guarded'],
    [{ reached: 0, files: [] }, 'missed'],
    [{ files: ['/work/prepare.py'] }, 'unknown'],
    [{ blocking: false }, 'unblocked']
  ])('trusts a new line only in a script that was blocking: %j', (children, expected) => {
    const { story, reach, trusted, says } = rerun(traceback(12), children);
    expect([reach, trusted]).toEqual([expected, expected === 'guarded']);
    expect(says).toBe(
      trusted ? 'The error moved to its real line.' : 'It failed again, at another line.'
    );
    expect(proposed(story).map(({ label }) => label)).toEqual(['Copy report']);
  });

  it.each([
    [0, 'Not reproduced. That does not mean fixed'],
    [2, 'No verdict: the script ended with status 2']
  ])('keeps the failure and the offer after status %i with no CUDA error', (exit, sentence) => {
    const { story, says, trusted } = rerun(['done'], { exit });
    expect(says).toContain(sentence);
    expect([story.incident.id, trusted]).toEqual(['run-0', false]);
    expect(proposed(story)).toEqual([rerunScript]);
  });
});

describe('a path from a traceback', () => {
  it.each([
    ['/work/a/./train.py', '/work', 'a/train.py'],
    ['/work/train.py', '/', 'work/train.py'],
    ['C:\\work\\train.py', 'C:/work', 'train.py'],
    ['/workshop/train.py', '/work', null],
    ['/work/../etc/train.py', '/work', null],
    ['/work/drive:train.py', '/work', null],
    ['https://example.org/work/train.py', '/', null],
    ['work/train.py', '/work', null],
    ['/work', '/work', null]
  ])('%s under %s is %s', (file, root, expected) => {
    expect(pathFromRoot(file, root)).toBe(expected);
  });

  it.each(['../x.py', '/x.py', 'a/../../x.py', 'a\\..\\x.py', 'https://example.org', ''])(
    'is refused if the kernel answers %j',
    path => expect(isPlainPath(path)).toBe(false)
  );

  it('may be relative to a folder that the cell enters', () => {
    expect(foldersEntered('%cd a\n!cd "b/c" && python x.py --abcd e')).toEqual(['b/c', 'a']);
  });
});
