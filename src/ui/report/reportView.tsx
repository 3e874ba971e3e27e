import { Clipboard } from '@jupyterlab/apputils';
import { PageConfig } from '@jupyterlab/coreutils';
import React, { useMemo, useState } from 'react';
import type { Place } from '../../model/investigation.js';
import { writeReport } from '../../model/report/markdown.js';
import type { KernelService } from '../../service/kernelService.js';
import { ask, askGpus } from '../../service/questions.js';
import { locate } from '../../steps/places.js';
import { Button, LinkButton } from '../common/button.js';
import { useDocument, useHost } from '../common/scope.js';
import { useAnswer } from '../common/useAnswer.js';

const askFacts = (kernel: KernelService) => ask(kernel, 'identity.with_versions', {});

function download(markdown: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([markdown], { type: 'text/markdown' }));
  link.download = 'cuda-report.md';
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Shows the report as the text that will be copied. */
export function ReportView({ kernel }: { kernel: KernelService }): React.JSX.Element {
  const [host, shown] = [useHost(), useDocument()];
  const [{ app, trans }, { incident }] = [host, shown];
  const [withSource, setWithSource] = useState(false);
  const [copied, setCopied] = useState('');
  const { value: facts } = useAnswer(askFacts, kernel);
  const { value: survey } = useAnswer(askGpus, kernel);
  const { investigation } = kernel;
  const { token } = app.serviceManager.serverSettings;
  const markdown = useMemo(() => {
    const { homes = [], users = [], hosts = [] } = facts?.identity ?? {};
    const identity = {
      homes,
      users: [...users, PageConfig.getOption('hubUser')],
      hosts: [...hosts, location.hostname],
      secrets: [token]
    };
    const cellNumber = (place: Place) => {
      const located = locate(host, shown, place);
      return located && located.index + 1;
    };
    const known = { versions: facts ?? null, survey: survey ?? null, cellNumber };
    return incident && writeReport({ investigation, incident, identity, withSource, ...known });
  }, [facts, survey, investigation, incident, withSource, token, host, shown]);
  if (!markdown) {
    return <p>{trans.__('There is no CUDA failure to report.')}</p>;
  }
  const copy = () => {
    Clipboard.copyToSystem(markdown);
    setCopied(markdown);
  };
  return (
    <section>
      <h3>{trans.__('A report to post')}</h3>
      <p className={facts ? '' : 'jp-CudaTriage-notice'}>
        {facts
          ? trans.__('Names, home folders and tokens were removed where recognised. Read it first.')
          : trans.__(
              'The kernel has not answered, so versions are missing, and its user and host names may remain.'
            )}
      </p>
      <label className="jp-CudaTriage-field">
        <input type="checkbox" onChange={event => setWithSource(event.target.checked)} />
        {trans.__('Include the cells’ source')}
      </label>
      <div className="jp-CudaTriage-step">
        <Button main onClick={copy}>
          {trans.__('Copy to clipboard')}
        </Button>
        <span role="status">{copied === markdown && trans.__('Copied.')}</span>
        <LinkButton onClick={() => download(markdown)}>{trans.__('Download')}</LinkButton>
      </div>
      <label className="jp-CudaTriage-field">
        {trans.__('Preview')}
        <textarea readOnly rows={24} value={markdown} />
      </label>
    </section>
  );
}
