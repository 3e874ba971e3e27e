import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useMemo } from 'react';
import { ranIn } from '../../model/history.js';
import type { Investigation } from '../../model/investigation.js';
import type { Mistake } from '../../model/settingMistakes.js';
import { settingNotices, type Notice } from '../../model/settingNotices.js';
import { NOT_ASKED } from '../../model/state.js';
import { BLOCKING } from '../../protocol/environment.js';
import { PlaceLink } from '../common/placeLink.js';
import { useDocument, useTrans } from '../common/scope.js';

function why({ name, written, value, mistake }: Notice, trans: TranslationBundle): string {
  const reasons: Record<Mistake | 'clears', string> = {
    clears: trans.__('It will do so again after a restart, unless it is removed.'),
    'not-a-string': trans.__(
      'The value must be a string: write "%1" in quotes.',
      name === BLOCKING && /^[TF]/.test(value) ? Number(value === 'True') : value
    ),
    'not-one': trans.__('The value that turns it on is 1, not %1.', value),
    commented: trans.__(
      'The env magic keeps the comment as part of the value. Move it to another line.'
    ),
    'probably-late': trans.__(
      'An earlier line seems to have used CUDA, which reads %1 only when it starts.',
      name
    ),
    'python-variable': trans.__('That makes a Python variable. CUDA reads only the environment.'),
    subshell: trans.__(
      'That runs in a shell of its own, which cannot change the kernel’s variables.'
    ),
    quoted: trans.__('The env magic keeps the quotes as part of the value. Leave them out.'),
    misspelled: trans.__('%1 is misspelled. The name is %2.', written, name),
    'build-flag': trans.__(
      '%1 is a flag for building PyTorch. As a variable it does nothing.',
      name
    ),
    'too-late': trans.__(
      'An earlier line had already used CUDA, which reads %1 only when it starts.',
      name
    )
  };
  return reasons[mistake];
}

function lead({ mistake, name }: Notice, trans: TranslationBundle): string {
  if (mistake === 'clears') {
    return trans.__('This changes %1:', name);
  }
  return mistake === 'probably-late'
    ? trans.__('This probably had no effect:')
    : trans.__('This had no effect:');
}

/** The user's own attempts to set a CUDA variable that had no effect, or undid blocking mode. */
export function OwnSettingsView({
  investigation
}: {
  investigation: Investigation;
}): React.JSX.Element {
  const trans = useTrans();
  const { blocking, environment } = useDocument().kernel?.status ?? NOT_ASKED;
  const notices = useMemo(
    () => settingNotices(ranIn(investigation, investigation.process), blocking, environment),
    [investigation, blocking, environment]
  );
  return (
    <>
      {notices.map(notice => (
        <p key={`${notice.written} ${notice.mistake}`} className="jp-CudaTriage-notice">
          {lead(notice, trans)} {notice.place && <PlaceLink place={notice.place} />}
          {notice.file && (
            <code className="jp-CudaTriage-source">
              {trans.__('%1, line %2', notice.file.path, notice.file.line)}
            </code>
          )}
          {why(notice, trans)}
        </p>
      ))}
    </>
  );
}
