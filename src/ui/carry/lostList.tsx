import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { LostVariable, Restored } from '../../protocol/carry.js';
import { Fold } from '../common/fold.js';
import { useTrans } from '../common/scope.js';

const NAMES_SHOWN = 12;

export function Names({ names }: { names: readonly string[] }): React.JSX.Element {
  const trans = useTrans();
  return (
    <>
      {names.slice(0, NAMES_SHOWN).map((name, index) => (
        <React.Fragment key={name}>
          {index > 0 && ', '}
          <code>{name}</code>
        </React.Fragment>
      ))}
      {names.length > NAMES_SHOWN && (
        <span title={names.slice(NAMES_SHOWN).join(', ')}>
          {' '}
          {trans.__('and %1 more', names.length - NAMES_SHOWN)}
        </span>
      )}
    </>
  );
}

function reasonText({ reason }: LostVariable, trans: TranslationBundle): string {
  const texts: Record<LostVariable['reason'], string> = {
    'on-gpu': trans.__('Lost with the GPU’s memory:'),
    unsavable: trans.__('Could not be saved:'),
    unloadable: trans.__('Could not be loaded:'),
    skipped: trans.__('Skipped:'),
    'no-room': trans.__('Left out for lack of disk space:')
  };
  return texts[reason];
}

/** The lost variables by their reason, models first. */
export function LostList({ lost }: { lost: readonly LostVariable[] }): React.JSX.Element {
  const trans = useTrans();
  const byReason = new Map<string, string[]>();
  for (const variable of lost.toSorted((a, b) => Number(b.hasWeights) - Number(a.hasWeights))) {
    const reason = reasonText(variable, trans);
    byReason.set(reason, [...(byReason.get(reason) ?? []), variable.name]);
  }
  return (
    <>
      {[...byReason].map(([reason, names]) => (
        <li key={reason} className="jp-CudaTriage-fact jp-mod-bad">
          {reason} <Names names={names} />
        </li>
      ))}
    </>
  );
}

/** The kernel's own words on each variable that could not be saved or loaded. */
export function LossDetails({ lost }: { lost: readonly LostVariable[] }): React.JSX.Element | null {
  const trans = useTrans();
  const explained = lost.filter(({ detail }) => detail);
  return explained.length ? (
    <Fold title={trans.__('Why they could not be kept')}>
      {explained.map(({ name, detail }) => (
        <p key={name}>
          <code>{name}</code>: <span lang="en">{detail}</span>
        </p>
      ))}
    </Fold>
  ) : null;
}

/** What came back otherwise than it was, and what besides variables did not. */
export function Gaps({ restored }: { restored: Restored }): React.JSX.Element {
  const trans = useTrans();
  const texts: Record<Restored['gaps'][number]['what'], string> = {
    folder: trans.__('The working folder is not back:'),
    import: trans.__('This import failed:'),
    random: trans.__('This random state is not back:')
  };
  return (
    <>
      {restored.movedToCpu.length > 0 && (
        <li className="jp-CudaTriage-fact">
          {trans.__('Now on the CPU, as this process could not put them on their GPU:')}{' '}
          <Names names={restored.movedToCpu} />
        </li>
      )}
      {restored.gaps.map(({ what, name, detail }) => (
        <li key={what + name} className="jp-CudaTriage-fact">
          {texts[what]} <code>{name}</code> ({detail})
        </li>
      ))}
    </>
  );
}
