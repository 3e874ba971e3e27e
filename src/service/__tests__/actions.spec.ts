import { expect, it, vi } from 'vitest';
import { act } from '../actions.js';
import { askHolders } from '../questions.js';
import { FakeKernel } from './fakeKernel.js';

it('an action that succeeds clears the failure of the one before', async () => {
  const { service } = new FakeKernel();
  await act(service, () => Promise.reject(new Error('no')));
  expect(service.status.problem).toEqual(['no']);
  await act(service, () => Promise.resolve());
  expect(service.status.problem).toBeNull();
});

it('views share a search for holders, but never a finished one or one from before a freeing', async () => {
  const { service } = new FakeKernel();
  const search = vi.spyOn(service, 'callAgent').mockResolvedValue(null);
  await Promise.all([askHolders(service), askHolders(service)]);
  expect(search).toHaveBeenCalledTimes(1);
  const before = askHolders(service);
  service.dispatch({ type: 'memory-freed', freed: { allocated: 1, reserved: 1 } });
  await Promise.all([before, askHolders(service)]);
  expect(search).toHaveBeenCalledTimes(3);
});
