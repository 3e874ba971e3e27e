import React from 'react';
import '../../../style/views.css';
import { translatedPhrase } from '../../model/translatedPhrases.js';
import { proposedSteps } from '../../steps/catalogue.js';
import { report } from '../../steps/conclusions.js';
import type { Host, PanelView } from '../../steps/host.js';
import { checkSetup } from '../../steps/repairs.js';
import { LinkButton } from '../common/button.js';
import { lazyView } from '../common/lazyView.js';
import { Scope, useHost } from '../common/scope.js';
import { useSignal } from '../common/useSignal.js';
import { GpusView } from '../gpus/gpusView.js';
import { ReportView } from '../report/reportView.js';
import { SetupView } from '../setup/setupView.js';
import { TextView } from '../text/textView.js';
import { VariablesView } from '../variables/variablesView.js';
import { KernelView } from './kernelView.js';
import { useKeptFocus } from './useKeptFocus.js';

const KERNEL_TOOLS = {
  setup: SetupView,
  gpus: GpusView,
  variables: VariablesView,
  report: ReportView
};

const PlanView = lazyView(async () => (await import('../plan/planView.js')).PlanView);

function ViewLink({
  view,
  children
}: React.PropsWithChildren<{ view: PanelView }>): React.JSX.Element {
  const host = useHost();
  return <LinkButton onClick={() => host.showPanel({ view, focus: true })}>{children}</LinkButton>;
}

function Body({ view }: { view: PanelView }): React.JSX.Element {
  const { registry, trans } = useHost();
  const { current } = registry;
  const back = <ViewLink view="kernel">{trans.__('Back')}</ViewLink>;
  if (view === 'text') {
    return (
      <>
        {back}
        <TextView />
      </>
    );
  }
  const { kernel, incident } = current ?? {};
  const proposed = kernel && incident ? proposedSteps(kernel, incident) : [];
  const problem = kernel?.status.problem && (
    <p role="alert" className="jp-CudaTriage-notice jp-mod-bad">
      {translatedPhrase(kernel.status.problem, trans)}
    </p>
  );
  if (view !== 'kernel' && kernel && !kernel.status.progress) {
    if (typeof view === 'string') {
      const Tool = KERNEL_TOOLS[view];
      return (
        <>
          {back}
          {problem}
          <Tool key={kernel.id} kernel={kernel} />
        </>
      );
    }
    if (incident) {
      return <PlanView key={incident.id} kernel={kernel} incident={incident} step={view} />;
    }
  }
  return (
    <>
      {problem}
      {current ? (
        <KernelView />
      ) : (
        <p>{trans.__('Open a notebook. When a cell fails on the GPU, this panel explains why.')}</p>
      )}
      <nav className="jp-CudaTriage-part jp-CudaTriage-links" aria-label={trans.__('More tools')}>
        {kernel && !kernel.status.progress && (
          <>
            {incident && !proposed.includes(report) && (
              <ViewLink view="report">{trans.__('Copy report')}</ViewLink>
            )}
            {!proposed.includes(checkSetup) && (
              <ViewLink view="setup">{trans.__('Check my set-up')}</ViewLink>
            )}
            <ViewLink view="gpus">{trans.__('GPU memory and processes')}</ViewLink>
            <ViewLink view="variables">{trans.__('Restart with variables…')}</ViewLink>
          </>
        )}
        <ViewLink view="text">{trans.__('Diagnose text…')}</ViewLink>
      </nav>
    </>
  );
}

export function Panel({ host, view }: { host: Host; view: PanelView }): React.JSX.Element {
  const { registry, trans } = host;
  const { current } = registry;
  const viewName = typeof view === 'string' ? view : view.label;
  const header = useKeptFocus<HTMLHeadingElement>();
  useSignal(registry.currentChanged);
  useSignal(current?.sessionContext.propertyChanged);
  return (
    <Scope host={host} document={current}>
      <h2 ref={header} className="jp-CudaTriage-header">
        {trans.__('CUDA Triage')}
        {view !== 'text' && <span>{current?.sessionContext.name}</span>}
      </h2>
      <div
        key={view === 'text' ? view : `${viewName} ${current?.widget.id}`}
        className="jp-CudaTriage-body"
      >
        <Body view={view} />
      </div>
    </Scope>
  );
}
