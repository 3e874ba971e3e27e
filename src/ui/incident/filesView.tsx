import React from 'react';
import type { FilesReport, Listed } from '../../protocol/keptFiles.js';
import { Fold } from '../common/fold.js';
import { useTrans } from '../common/scope.js';
import { SnippetView } from '../common/snippet.js';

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

/** A path in the replay's record takes many lines, so it is folded away. */
function Copy({ title, path }: { title: string; path: string }): React.JSX.Element {
  return (
    <Fold title={title}>
      <SnippetView snippet={{ language: 'python', code: path }} />
    </Fold>
  );
}

/** What a replay did to the files. Whatever needs the user's attention is not folded away. */
export function FilesView({ report }: { report: FilesReport }): React.JSX.Element {
  const trans = useTrans();
  const { folder, putBack, created, keptBoth, notPutBack, deleted, toReopen } = report;
  const title = trans.__('Files: %1 put back, %2 new', putBack.total, created.total);
  return (
    <>
      {notPutBack.total > 0 && (
        <div role="alert" className="jp-CudaTriage-notice jp-mod-bad">
          {trans.__('These files could not be put back:')}
          <List listed={notPutBack}>
            {({ path, reason, copy }) => (
              <>
                {asCode(path)}: {reason}
                {copy && <Copy title={trans.__('The earlier version')} path={copy} />}
              </>
            )}
          </List>
        </div>
      )}
      {toReopen && toReopen.total > 0 && (
        <div role="alert" className="jp-CudaTriage-notice">
          {trans.__(
            'Open these files again before you write to them. What goes through the handles that the replay left open can be lost:'
          )}
          <List listed={toReopen}>{asCode}</List>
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
      {deleted && deleted.total > 0 && (
        <>
          <p>{trans.__('Deleted meanwhile, apparently not by the replay:')}</p>
          <List listed={deleted}>
            {({ path, copy }) => (
              <>
                {asCode(path)}: {trans.__('stays deleted.')}
                <Copy title={trans.__('There is a copy')} path={copy} />
              </>
            )}
          </List>
        </>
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
