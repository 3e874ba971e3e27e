import React from 'react';
import type { FilesReport, Listed } from '../../protocol/keptFiles.js';
import { Fold } from '../common/fold.js';
import { useTrans } from '../common/scope.js';

function List<Entry>({
  listed: { first, total },
  children: show
}: {
  listed: Listed<Entry>;
  children: (entry: Entry) => React.ReactNode;
}): React.JSX.Element {
  const trans = useTrans();
  return (
    <ul className="jp-CudaTriage-files">
      {first.map((entry, index) => (
        <li key={index}>{show(entry)}</li>
      ))}
      {total > first.length && <li>{trans.__('And %1 more.', total - first.length)}</li>}
    </ul>
  );
}

const asCode = (path: string) => <code>{path}</code>;

/** What a replay did to the files. Whatever needs the user's attention is not folded away. */
export function FilesView({ report }: { report: FilesReport }): React.JSX.Element {
  const trans = useTrans();
  const { folder, putBack, created, keptBoth, notPutBack } = report;
  const title = trans.__('Files: %1 put back, %2 new', putBack.total, created.total);
  return (
    <>
      {notPutBack.total > 0 && (
        <div role="alert" className="jp-CudaTriage-notice jp-mod-bad">
          {trans.__('These files could not be put back:')}
          <List listed={notPutBack}>
            {({ path, reason, copy }) => (
              <>
                {asCode(path)} {reason}{' '}
                {copy && (
                  <>
                    {trans.__('The earlier version is at')} {asCode(copy)}
                  </>
                )}
              </>
            )}
          </List>
        </div>
      )}
      {keptBoth.total > 0 && (
        <div className="jp-CudaTriage-notice">
          {trans.__('Both versions of these files were kept:')}
          <List listed={keptBoth}>
            {({ path, other, inPlace }) => (
              <>
                {asCode(path)}{' '}
                {inPlace === 'newer'
                  ? trans.__('was changed meanwhile, and stays so. The earlier version is at')
                  : trans.__(
                      'is as it was before. In case the change was yours, that version is at'
                    )}{' '}
                {asCode(other)}
              </>
            )}
          </List>
        </div>
      )}
      {putBack.total + created.total > 0 && (
        <Fold title={title}>
          {putBack.total > 0 && (
            <>
              <p>{trans.__('Put back as they were:')}</p>
              <List listed={putBack}>{asCode}</List>
            </>
          )}
          {created.total > 0 && (
            <>
              <p>{trans.__('Created during the replay, and left in place:')}</p>
              <List listed={created}>{asCode}</List>
            </>
          )}
          <p className="jp-CudaTriage-caption">{trans.__('The paths start from %1.', folder)}</p>
        </Fold>
      )}
    </>
  );
}
