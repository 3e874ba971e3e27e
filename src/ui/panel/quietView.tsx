// What the panel says while it has no incident to show. It claims no more than this tab has seen.
import React from 'react';
import { arrange } from '../../diagnosis/arrange.js';
import { ranIn } from '../../model/history.js';
import { NOTHING_YET, type Closure } from '../../model/investigation.js';
import { translated } from '../../model/translated.js';
import type { KernelService } from '../../service/kernelService.js';
import { lookBack } from '../../steps/lookBack.js';
import { FindingBody } from '../common/findingView.js';
import { useDocument, useTrans } from '../common/scope.js';
import { signalName } from '../common/signalName.js';
import { StepButton } from '../common/stepButton.js';

export function UnwatchedView(): React.JSX.Element {
  const trans = useTrans();
  const { kernel } = useDocument();
  return (
    <section>
      {kernel?.investigation.missed ? (
        <>
          <h3>{trans.__('This kernel ran while this page was not watching')}</h3>
          <p>{trans.__('Whether a cell failed on the GPU in that time is not known yet.')}</p>
        </>
      ) : (
        <>
          <h3>{trans.__('This notebook was in a replay when it lost its kernel')}</h3>
          <p>
            {trans.__('How far it came, and what became of the files, is on the kernel’s disk.')}
          </p>
        </>
      )}
      <StepButton step={lookBack} main />
    </section>
  );
}

function ClosureNote({ closure, live }: { closure: Closure; live: boolean }): React.JSX.Element {
  const trans = useTrans();
  const texts: Record<Closure['how'], string> = {
    fixed: trans.__('The cell has since run without this error.'),
    dismissed: trans.__('The last one was dismissed.'),
    deleted: trans.__('The cell of the last one was deleted, or could not be found.')
  };
  return (
    <>
      <p>{texts[closure.how]}</p>
      {closure.broken && live && (
        <p className="jp-CudaTriage-notice jp-mod-bad">
          {trans.__('CUDA is unusable until the kernel restarts.')}
        </p>
      )}
    </>
  );
}

/** What happened out of this tab's sight, besides a failure. */
function UnseenNotes({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const trans = useTrans();
  const { investigation, status } = kernel;
  const { closure, history, process } = investigation;
  const since = closure?.process === process ? closure.count : 0;
  const recovered = ranIn(investigation, process).filter(
    run => run.recovered && run.count! > since
  );
  const { exit } = status.launch;
  const diedUnseen = closure?.process !== process && !history.some(run => run.outcome === 'died');
  return (
    <>
      {recovered.length > 0 && (
        <p>
          {trans._n(
            '%1 cell ran while this page was not watching.',
            '%1 cells ran while this page was not watching.',
            recovered.length
          )}{' '}
          {recovered.some(({ unsure }) => unsure)
            ? trans.__(
                'The kernel has kept only its last error, so an earlier CUDA failure is not ruled out.'
              )
            : trans.__('The kernel holds no open CUDA error from that time.')}
        </p>
      )}
      {exit && diedUnseen ? (
        <p className="jp-CudaTriage-notice">
          {trans.__(
            'The kernel died (%1) and has restarted. Whether it was running a cell, and why it died, is not known.',
            exit < 0 ? signalName(exit) : exit
          )}
        </p>
      ) : null}
    </>
  );
}

export function QuietView({ children }: React.PropsWithChildren): React.JSX.Element {
  const trans = useTrans();
  const { kernel, sessionContext } = useDocument();
  const { closure, warnings, process, history, missed } = kernel?.investigation ?? NOTHING_YET;
  const [warning, ...otherWarnings] = arrange(warnings);
  const starting = sessionContext.session?.kernel?.status === 'starting';
  if (kernel && !kernel.status.counted && !kernel.status.failedProbes.history && !starting) {
    return (
      <section>
        <h3>{trans.__('Waiting for the kernel')}</h3>
        <p>
          {trans.__(
            'It will say what it has run as soon as it is free. A cell that fails meanwhile is explained here.'
          )}
        </p>
        {children}
      </section>
    );
  }
  const sawAll = !missed && !history.some(({ unsure }) => unsure);
  const quiet = sawAll ? trans.__('No CUDA failure so far') : trans.__('No CUDA failure was seen');
  return (
    <section>
      <h3>{closure ? trans.__('No CUDA failure is open') : quiet}</h3>
      {closure ? (
        <ClosureNote closure={closure} live={closure.process === process} />
      ) : (
        <p>{trans.__('When a cell fails on the GPU, this panel explains why.')}</p>
      )}
      {kernel && <UnseenNotes kernel={kernel} />}
      {children}
      {warning && (
        <>
          <h4>{trans.__('A warning: %1', translated(warning.headline, trans))}</h4>
          <FindingBody findings={[warning, ...otherWarnings]} />
        </>
      )}
    </section>
  );
}
