import { expect, test } from 'vitest';
import { Story } from '../../model/__tests__/story.js';
import { FailureDetector } from '../failureDetector.js';

const MEMORY = 'CUDA out of memory. Tried to allocate 2.00 GiB\n';
const TRACEBACK = `Traceback (most recent call last):\n  File "a.py", line 1, in f\nRuntimeError: ${MEMORY}`;

function runningCell() {
  const execution = new Story().run('train()', { outcome: 'running' }).state.history[0]!;
  const reports: string[] = [];
  const detector = new FailureDetector(({ found }) => reports.push(found[0]!.family));
  return {
    reports,
    end: () => detector.end({ ...execution, outcome: 'ok' }),
    print(text: string) {
      detector.push(execution, { output_type: 'stream', name: 'stdout', text });
      detector.flush();
    }
  };
}

test('a failure that a cell may get over is reported when the cell ends', () => {
  const { print, end, reports } = runningCell();
  print(MEMORY);
  expect(reports).toEqual([]);
  end();
  expect(reports).toEqual(['out-of-memory']);
});

test('a fallback that comes later leaves nothing to report', () => {
  const { print, end, reports } = runningCell();
  print(MEMORY);
  print('batch size 32 works\n');
  end();
  expect(reports).toEqual([]);
});

test.each([TRACEBACK, 'CUDA error: device-side assert triggered\n'])(
  '%j is reported at once, and not again with other output',
  text => {
    const { print, end, reports } = runningCell();
    print(text);
    expect(reports).toHaveLength(1);
    print('Traceback of nothing\n');
    end();
    expect(reports).toHaveLength(1);
  }
);
