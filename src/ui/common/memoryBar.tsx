import React from 'react';
import '../../../style/memory.css';
import { formatBytes } from '../../diagnosis/bytes.js';
import { sharesOf, type MemoryFigures } from '../../diagnosis/memoryFigures.js';
import { useTrans } from './scope.js';

/** The card as one bar, with the request under it on the same scale. */
export function MemoryBar({ figures }: { figures: MemoryFigures }): React.JSX.Element | null {
  const trans = useTrans();
  const shares = sharesOf(figures);
  if (!shares) {
    return null;
  }
  const labels = {
    live: trans.__('Live tensors'),
    cached: trans.__('Cached'),
    overhead:
      shares.others === null ? trans.__('CUDA, other processes') : trans.__('CUDA, libraries'),
    others: trans.__('Other processes'),
    free: trans.__('Free'),
    request: trans.__('The request')
  };
  const sizes = { ...shares, request: figures.request };
  const parts = (Object.keys(labels) as (keyof typeof labels)[]).flatMap(name =>
    sizes[name] === null ? [] : [{ name, size: sizes[name] }]
  );
  const card = parts.filter(({ name }) => name !== 'request');
  const whole = card.reduce((sum, { size }) => sum + size, 0) || 1;
  const width = (size: number) => ({ width: `${Math.min(100, (100 * size) / whole)}%` });
  return (
    <figure className="jp-CudaTriage-memory" aria-label={trans.__('GPU memory at the failure')}>
      <figcaption>
        {figures.gpu === undefined
          ? trans.__('The GPU at the moment of failure')
          : trans.__('GPU %1 at the moment of failure', figures.gpu)}
      </figcaption>
      <div className="jp-CudaTriage-bar">
        {card.map(({ name, size }) => (
          <span key={name} className={`jp-mod-${name}`} style={width(size)} />
        ))}
      </div>
      <div className="jp-CudaTriage-request jp-mod-request" style={width(figures.request ?? 0)} />
      <ul className="jp-CudaTriage-sizes">
        {parts.map(({ name, size }) => (
          <li key={name}>
            <span>
              <i className={`jp-mod-${name}`} /> {labels[name]}
            </span>{' '}
            <span>{formatBytes(size)}</span>
          </li>
        ))}
      </ul>
    </figure>
  );
}
