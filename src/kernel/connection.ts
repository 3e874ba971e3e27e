import type { Kernel, KernelMessage } from '@jupyterlab/services';
import { ConnectionLost } from './problems.js';

const PATIENCE_MS = [4000, 8000, 16_000, 32_000, 64_000];
/** ZeroMQ tries a closed socket's pending messages for this long. */
const LINGER_MS = 1000;

const after = (delay: number) => new Promise<null>(resolve => setTimeout(resolve, delay, null));

/**
 * JupyterLab leaves a request pending for good if its reply is lost. This ends the wait then, and
 * also when the user gives up while there is no connection.
 */
export function whileConnected<T>(
  connection: Kernel.IKernelConnection,
  work: Promise<T>,
  signal?: AbortSignal
): Promise<T> {
  let stopWatching = () => {};
  return new Promise<T>((resolve, reject) => {
    const lost = () => reject(new ConnectionLost());
    let wasSent = false;
    const check = () => {
      const status = connection.isDisposed ? 'disconnected' : connection.connectionStatus;
      if (status === 'disconnected' || (status === 'connecting' && signal?.aborted)) {
        lost();
      }
    };
    const onStatus = () => {
      check();
      if (connection.connectionStatus === 'connected' && wasSent) {
        // Kernels answer in order, so a reply that has not come before this one never will.
        connection.requestKernelInfo().then(() => setTimeout(lost), lost);
      }
      // During a restart, JupyterLab holds a request until it has connected again.
      wasSent ||= connection.connectionStatus === 'connected' && connection.status !== 'restarting';
    };
    connection.connectionStatusChanged.connect(onStatus);
    connection.disposed.connect(check);
    signal?.addEventListener('abort', check);
    onStatus();
    work.then(resolve, reject);
    stopWatching = () => {
      connection.connectionStatusChanged.disconnect(onStatus);
      connection.disposed.disconnect(check);
      signal?.removeEventListener('abort', check);
    };
  }).finally(stopWatching);
}

/**
 * Behind a gateway, a socket from before a restart can take the new one's place, even after a first
 * answer, and the kernel then hears no request. Connecting again mends that.
 */
export async function untilAnswering(
  connection: Kernel.IKernelConnection,
  mayBeRemote: boolean,
  signal: AbortSignal
): Promise<KernelMessage.IInfoReplyMsg | undefined> {
  if (mayBeRemote) {
    await after(LINGER_MS);
  }
  for (const patience of PATIENCE_MS) {
    signal.throwIfAborted();
    const reply = await Promise.race([connection.requestKernelInfo(), after(patience)]);
    if (reply !== null) {
      return reply;
    }
    await connection.reconnect();
  }
}
