import { expect, it } from 'vitest';
import type { VariableFacts } from '../../protocol/carry.js';
import { remadeBy, uninvolved } from '../plan/remade.js';

const facts = (name: string, more: Partial<VariableFacts> = {}): VariableFacts => ({
  ...{ name, kind: 'data', savable: true, hasWeights: false, holds: [] },
  ...more
});

const SOURCES = [
  'def scale(x): return x * mean',
  'rows, mean, test_rows = load()\nloader = DataLoader(rows)\ntrainer = Trainer(test_rows)',
  'best_state = fit(trainer)\nscores = {"best": best_state}',
  'for batch in loader: scale(batch)'
];
const variables = [
  ...['rows', 'mean', 'test_rows', 'best_state', 'batch'].map(name => facts(name)),
  facts('scale', { kind: 'defined' }),
  facts('loader', { holds: ['rows'] }),
  facts('trainer', { savable: false, holds: ['test_rows'] }),
  facts('scores', { holds: ['best_state'] })
];
const survey = { variables, bytes: 0 };

it('results that have no part in the failure are given back, and the rest are named', () => {
  const givenBack = uninvolved(SOURCES, SOURCES.at(-1)!, survey);
  expect(givenBack).toEqual(['best_state', 'scores']);
  const cells = SOURCES.map(source => ({
    source,
    session: null,
    cellId: null,
    duration: 1,
    error: null,
    hazards: [],
    run: true
  }));
  expect(remadeBy(cells, survey, givenBack)).toEqual([
    'rows',
    'mean',
    'test_rows',
    'batch',
    'loader'
  ]);
});
