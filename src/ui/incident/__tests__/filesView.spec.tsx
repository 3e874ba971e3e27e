import { nullTranslator } from '@jupyterlab/translation';
import React from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test, vi } from 'vitest';
import { FilesView } from '../filesView.js';

vi.mock('../../common/scope.js', () => ({ useTrans: () => nullTranslator.load('') }));
vi.mock('../../common/snippet.js', () => ({ SnippetView: () => null }));

test('a stored report without the optional lists still shows', () => {
  const none = { first: [], total: 0 };
  const putBack = { first: ['model.pt'], total: 1 };
  const report = { folder: '/work', putBack, created: none, keptBoth: none, notPutBack: none };
  const html = renderToStaticMarkup(<FilesView report={report} />);
  expect(html).toContain('Files: 1 put back, 0 new');
  expect(html).not.toContain('role="alert"');
});
