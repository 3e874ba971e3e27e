import { expect, it } from 'vitest';
import { wasBadValueFixed } from '../guardOffer.js';
import { ASSERT, Story } from './story.js';

const failed = (raises: string) => new Story().run('train()', { raises, cellId: 'cell' });
const fixed = (story: Story) => story.restart().run('train(ok)', { cellId: 'cell' }).state;

it('guards are proposed once the cell of a bad value has run clean', () => {
  expect(wasBadValueFixed(failed(ASSERT).state)).toBe(false);
  expect(wasBadValueFixed(failed(ASSERT).restart().state)).toBe(false);
  expect(wasBadValueFixed(fixed(failed(ASSERT)))).toBe(true);
});

it('they are not proposed after another failure, or a dismissal', () => {
  expect(wasBadValueFixed(fixed(failed('CUDA out of memory. Tried to allocate 2 GiB')))).toBe(
    false
  );
  const story = failed(ASSERT);
  story.send({ type: 'incident-ended', how: 'dismissed', incident: story.incident, outputs: [] });
  expect(wasBadValueFixed(story.state)).toBe(false);
});
