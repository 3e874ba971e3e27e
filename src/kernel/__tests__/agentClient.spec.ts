import type { Kernel } from '@jupyterlab/services';
import { expect, test, vi } from 'vitest';
import type { AgentCall } from '../../protocol/agentCalls.js';
import { callAgent, type Installed } from '../agentClient.js';

vi.mock('../agentSources.js', () => ({
  SOURCES: { entry: '', environment: 'the reader', guards: 'the rest' }
}));

const { signal } = new AbortController();

/** A kernel that gives these replies in turn, and what each request to it carried. */
function kernelWith(...replies: object[]) {
  const carried: string[] = [];
  const requestExecute = ({ user_expressions }: { user_expressions: { reply: string } }) => {
    carried.push(user_expressions.reply.match(/the reader|the rest|v\d/g)!.join(', '));
    const reply = { data: { 'application/json': replies.shift() } };
    return { done: Promise.resolve({ content: { status: 'ok', user_expressions: { reply } } }) };
  };
  const unused = { connect: () => true, disconnect: () => true };
  const connection = {
    requestExecute,
    connectionStatusChanged: unused,
    disposed: unused
  } as unknown as Kernel.IKernelConnection;
  const installed: Installed = {};
  return { carried, call: (name: AgentCall) => callAgent(connection, installed, name, {}, signal) };
}

test.each(['environment.assign', 'guards.arm'] as const)(
  '%s is sent at once, even with the agent’s source, so that no cell overtakes it',
  name => {
    const { call, carried } = kernelWith({});
    void call(name);
    expect(carried).toEqual(['the reader, the rest']);
  }
);

test('a reading sends only the reader, and the first other call sends the whole agent', async () => {
  const { call, carried } = kernelWith(...[1, 1, 2, 2, 2].map(n => ({ version: `v${n}` })));
  await call('environment.read');
  await call('environment.read');
  await call('guards.arm');
  await call('environment.read');
  await call('guards.arm');
  expect(carried).toEqual(['the reader', 'v1', 'the reader, the rest', 'v2', 'v2']);
});

test('a kernel that holds another version gets the whole agent', async () => {
  const { call, carried } = kernelWith({ needsSources: true }, { version: 'v1', result: 7 }, {});
  expect(await call('environment.read')).toBe(7);
  await call('guards.arm');
  expect(carried).toEqual(['the reader', 'the reader, the rest', 'v1']);
});
