import React, { useMemo, useReducer } from 'react';
import '../../../style/memory.css';
import { formatBytes } from '../../diagnosis/bytes.js';
import { unnamedBytes } from '../../model/stillHeld.js';
import type { Holders } from '../../protocol/gpuMemory.js';
import type { KernelService } from '../../service/kernelService.js';
import { askHolders } from '../../service/questions.js';
import { LinkButton } from './button.js';
import { useTrans } from './scope.js';
import { Unanswered, useAnswer } from './useAnswer.js';

/** This changes whenever the kernel runs a cell or restarts. */
const momentOf = ({ investigation: { process, history } }: KernelService) =>
  `${process} ${history.at(-1)?.id}`;

async function findHolders({ kernel }: { kernel: KernelService }) {
  const holders = await askHolders(kernel);
  return { holders, moment: momentOf(kernel) };
}

export function SizeRow({
  size,
  children
}: React.PropsWithChildren<{ size: number | null }>): React.JSX.Element {
  const trans = useTrans();
  return (
    <li>
      <span>{children}</span> <span>{size === null ? trans.__('unknown') : formatBytes(size)}</span>
    </li>
  );
}

function HolderList({ holders }: { holders: Holders }): React.JSX.Element {
  const trans = useTrans();
  const { variables, smaller, traceback, outputs, complete } = holders;
  const unnamed = variables.some(({ graph }) => graph)
    ? trans.__('Unnamed, such as autograd graphs')
    : trans.__('Not traced to a variable');
  const rest = [
    { label: trans.__('Smaller variables'), size: smaller },
    { label: trans.__('The last traceback'), size: traceback },
    { label: trans.__('The output cache'), size: outputs },
    { label: unnamed, size: unnamedBytes(holders) }
  ].filter(({ size }) => size > 0);
  return (
    <>
      <ul className="jp-CudaTriage-sizes" aria-label={trans.__('Holders')}>
        {variables.map(({ name, kind, bytes, graph }) => (
          <SizeRow key={name} size={bytes}>
            <code>{name}</code> {kind} {graph && <b>{trans.__('keeps its graph')}</b>}
          </SizeRow>
        ))}
        {rest.map(({ label, size }) => (
          <SizeRow key={label} size={size}>
            {label}
          </SizeRow>
        ))}
      </ul>
      {!variables.length && !rest.length && <p>{trans.__('No PyTorch tensor is on a GPU.')}</p>}
      {!complete && <p>{trans.__('Very large containers were searched only in part.')}</p>}
    </>
  );
}

/** What holds GPU memory in this kernel. It is asked again after memory has been freed. */
export function HoldersView({
  kernel,
  onRefresh
}: {
  kernel: KernelService;
  /** For a view whose other figures must be read again too. */
  onRefresh?: () => void;
}): React.JSX.Element {
  const trans = useTrans();
  const [refreshes, refresh] = useReducer((count: number) => count + 1, 0);
  const subject = useMemo(() => ({ kernel, refreshes }), [kernel, refreshes]);
  const { value, error } = useAnswer(findHolders, subject, kernel.status.freed);
  const outdated = value && value.moment !== momentOf(kernel);
  return (
    <>
      <h4>{trans.__('Who holds it in this kernel')}</h4>
      {value ? (
        <HolderList holders={value.holders} />
      ) : (
        <Unanswered error={error}>{trans.__('Waiting for the kernel…')}</Unanswered>
      )}
      {(outdated || error) && (
        <p>
          {outdated && trans.__('The kernel has run or restarted since this count.')}{' '}
          <LinkButton onClick={onRefresh ?? refresh}>{trans.__('Count again')}</LinkButton>
        </p>
      )}
    </>
  );
}
