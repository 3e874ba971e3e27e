import { ServerConnection } from '@jupyterlab/services';
import React, { useId, useState } from 'react';
import type { Owner } from '../../model/gpuOwners.js';
import { LinkButton } from '../common/button.js';
import { SizeRow } from '../common/holdersView.js';
import { useDocument, useHost, useTrans } from '../common/scope.js';

interface Props {
  owner: Owner;
  onEnded: () => void;
}

function ProcessCount({ owner }: { owner: Owner }): React.JSX.Element | null {
  const trans = useTrans();
  return owner.processCount > 1 ? (
    <span className="jp-CudaTriage-caption">
      {trans._n('%1 process', '%1 processes', owner.processCount)}{' '}
    </span>
  ) : null;
}

function OtherKernelRow({ owner, id, onEnded }: Props & { id: string }): React.JSX.Element {
  const [{ app, trans, confirm }, nameId] = [useHost(), useId()];
  // It is kept in the row, so it goes when the list is read again.
  const [failure, setFailure] = useState<string | null>(null);
  const { sessions, kernels } = app.serviceManager;
  const users = [...sessions.running()].filter(session => session.kernel?.id === id);
  const name = users.map(({ path }) => path).join(', ') || trans.__('A kernel with no notebook');
  const explain = (error: Error) =>
    setFailure(
      error instanceof ServerConnection.NetworkError
        ? trans.__('The Jupyter server could not be reached. Check the connection, and try again.')
        : trans.__('The server could not shut it down: %1', error.message)
    );
  const shutDown = async () => {
    setFailure(null);
    const sure = await confirm({
      title: trans.__('Shut down this kernel?'),
      body: [trans.__('%1 loses its variables, and whatever it is running stops.', name)],
      choices: [{ label: trans.__('Shut down'), answer: true }],
      cancelByDefault: true
    });
    if (sure) {
      const ended = users[0] ? sessions.shutdown(users[0].id) : kernels.shutdown(id);
      await ended.then(onEnded, explain);
    }
  };
  return (
    <SizeRow size={owner.used}>
      <span id={nameId}>{name}</span> <ProcessCount owner={owner} />
      <LinkButton aria-describedby={nameId} onClick={() => void shutDown()}>
        {trans.__('Shut down')}
      </LinkButton>
      {failure && (
        <span role="alert" className="jp-CudaTriage-notice jp-mod-bad">
          {failure}
        </span>
      )}
    </SizeRow>
  );
}

/** One user of a card. Another kernel of this server can be shut down. */
export function OwnerRow({ owner, onEnded }: Props): React.JSX.Element {
  const [trans, { kernel }] = [useTrans(), useDocument()];
  const { pid, used, name, kernel: id } = owner;
  if (id !== null && id !== kernel?.id) {
    return <OtherKernelRow owner={owner} id={id} onEnded={onEnded} />;
  }
  return (
    <SizeRow size={used}>
      {id ? trans.__('This kernel') : trans.__('%1 (process %2)', name ?? '?', pid)}{' '}
      <ProcessCount owner={owner} />
    </SizeRow>
  );
}
