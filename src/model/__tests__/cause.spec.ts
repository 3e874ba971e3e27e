import { nullTranslator } from '@jupyterlab/translation';
import { describe, expect, it } from 'vitest';
import type { Search } from '../../protocol/cause.js';
import { answerOf, placeOfFrame, searchOf } from '../cause/answer.js';
import { countText, coverageText, rowsText, runsOf } from '../cause/figures.js';
import { isCheckOnOffer } from '../cause/offer.js';
import { outcomeOf } from '../cause/outcome.js';
import { writeReport } from '../report/markdown.js';
import { CLEAN, COVERAGE, CULPRIT, explained, EXPLANATION, FOUND, searched } from './searches.js';
import { ASSERT, ASSERTION, Story } from './story.js';

const trans = nullTranslator.load('jupyterlab_cuda_triage');
const MISMATCH = 'Expected all tensors to be on the same device';
const MODEL = 'class Net:\n    def __init__(self):\n        self.mask = torch.ones(3)';
const MADE_AT = {
  ...{ file: '/tmp/ipykernel_1/1.py', count: 1, line: 3 },
  ...{ function: '__init__', source: 'self.mask = torch.ones(3)' }
};

const failed = () => new Story().run('step()', { raises: ASSERT });
const mismatched = () => new Story().run(MODEL).run('model(x)', { raises: MISMATCH });

describe('only a whole sweep with no gaps clears the data', () => {
  const raised = (count: number) => ({ count, rows: [0], error: 'OSError' });
  it.each<[Partial<Search>, string]>([
    [{}, 'clean'],
    [{ gaps: ['`stream` can be read only once.'] }, 'partly-clean'],
    [{ checked: [{ ...COVERAGE, rows: 10 }] }, 'partly-clean'],
    [{ checked: [{ ...COVERAGE, raised: raised(1) }] }, 'partly-clean'],
    [{ checked: [COVERAGE, { ...COVERAGE, against: [] }] }, 'partly-clean'],
    [{ checked: [] }, 'unchecked'],
    [{ checked: [{ ...COVERAGE, rows: 0, total: 0 }] }, 'unchecked'],
    [{ checked: [{ ...COVERAGE, against: [] }] }, 'unchecked'],
    [{ checked: [{ ...COVERAGE, raised: raised(COVERAGE.total) }] }, 'unchecked'],
    [{ state: 'stopped' }, 'stopped'],
    [{ state: 'stopped', culprits: [CULPRIT] }, 'found']
  ])('%j is %s', (change, outcome) => {
    expect(outcomeOf({ ...CLEAN, ...change })).toBe(outcome);
  });
});

describe('the answer', () => {
  it('outlasts echoes, late evidence and a restart, but not a new failure', () => {
    const story = searched(failed(), FOUND)
      .run('again()', { raises: ASSERT, prints: ASSERTION })
      .restart();
    expect(answerOf(story.incident)).toEqual(CULPRIT);
    expect(answerOf(story.run('step()', { raises: ASSERT }).incident)).toBeNull();
  });

  it('stays when an exception follows the printed assertion that was searched for', () => {
    const story = searched(new Story().run('step()', { prints: ASSERTION }), FOUND);
    expect(answerOf(story.run('loss.item()', { raises: ASSERT }).incident)).toEqual(CULPRIT);
  });

  it('is not given to another incident', () => {
    const ended = { incident: 'gone', search: FOUND, check: null, problem: null };
    expect(failed().send({ type: 'search-ended', ...ended }).incident.search).toBeUndefined();
  });

  it.each([
    3,
    {},
    { ...FOUND, state: 'other' },
    { ...FOUND, gaps: [{}] },
    { ...FOUND, checked: [{ ...COVERAGE, against: null }] },
    { ...FOUND, culprits: [{ ...CULPRIT, fix: null }] },
    { ...FOUND, culprits: [{ ...CULPRIT, histogram: [{ low: '0' }] }] }
  ])('is ignored if it was stored in another shape: %#', search => {
    expect(searchOf({ ...failed().incident, search: search as Search })).toBeNull();
  });

  it('comes from the snapshot with no search, if that has the right shape', () => {
    expect(answerOf(explained(mismatched(), EXPLANATION).incident)).toEqual(EXPLANATION);
    const broken = { ...EXPLANATION, headline: {} as string };
    expect(answerOf(explained(mismatched(), broken).incident)).toBeNull();
  });

  it.each([
    [MADE_AT, [MODEL, 3]],
    [{ ...MADE_AT, count: 2, line: 1, function: '<module>', source: 'model(x)' }, ['model(x)', 1]],
    [{ ...MADE_AT, file: '/project/net.py', count: null }, null]
  ])('knows the cell of the line that made it: %#', (frame, expected) => {
    const { state, incident } = mismatched();
    const place = placeOfFrame(state, incident, frame);
    expect(place && [place.cellId, place.line]).toEqual(expected);
  });
});

it('the figures say when there are more rows than they name', () => {
  expect(rowsText([7, 31_337], 2, trans)).toBe('row 7, row 31,337');
  expect(rowsText([0, 1, 2, 3, 4, 5], 6, trans)).toBe('row 0, row 1, row 2, row 3, row 4, …');
  expect(countText({ ...CULPRIT, counted: false }, trans)).toBe('at least 1 of 50,000 rows');
  expect(coverageText({ ...COVERAGE, variable: 'd["%2"]', against: [] }, trans)).toBe(
    '`d["%2"]`: 50,000 of 50,000 rows'
  );
});

it('bad values on both sides of the range stay apart', () => {
  const below = { low: -1, high: -1, count: 4, bad: true };
  expect(runsOf([below, ...CULPRIT.histogram])).toEqual([
    below,
    { low: 0, high: 199, count: 49_999, bad: false },
    CULPRIT.histogram[2]
  ]);
});

it('a check before a run is offered once PyTorch code has run, and not beside a search', () => {
  const offered = ({ kernel, state }: Story) => isCheckOnOffer(kernel, state.incident);
  const story = new Story();
  expect(offered(story.run('import pandas'))).toBe(false);
  expect(offered(story.run('import torch'))).toBe(true);
  expect(offered(story.run('step()', { raises: ASSERT }))).toBe(false);
  expect(offered(story.restart())).toBe(false);
  expect(offered(story.run('import torch'))).toBe(true);
  expect(offered(story.reads({ windows: true }))).toBe(false);
  expect(offered(mismatched())).toBe(false);
});

it('a new failure drops an earlier check', () => {
  const check = { search: FOUND, count: 0 };
  const story = new Story().send({
    type: 'search-ended',
    incident: null,
    search: FOUND,
    check,
    problem: null
  });
  expect(isCheckOnOffer(story.kernel, null)).toBe(true);
  expect(isCheckOnOffer(story.run('model(x)', { raises: MISMATCH }).kernel, story.incident)).toBe(
    false
  );
});

describe('the report', () => {
  const report = ({ state: investigation, incident }: Story) =>
    writeReport({
      ...{ investigation, incident, versions: null, survey: null, withSource: false },
      identity: { homes: [], users: ['planted_login'], hosts: [], secrets: [] },
      cellNumber: () => 4
    });

  it('starts with the culprit, its rows and its fix', () => {
    expect(report(searched(failed(), FOUND)).split('### Diagnosis')[0]).toMatch(
      /Row 31,337 of.*Rows: row 31,337 \(1 of 50,000 rows\).*Layer: model.embs\[2\].*Out of range: 200 \(1\).*nn.Embedding\(201, 8\)/s
    );
  });

  it('marks what is only likely, and removes names from what rows raised', () => {
    const raised = { count: 2, rows: [5, 6], error: 'OSError: /data/planted_login/5.png' };
    const culprits = [{ ...CULPRIT, confirmed: false }];
    const text = report(
      searched(failed(), { ...FOUND, culprits, checked: [{ ...COVERAGE, raised }] })
    );
    expect(text).toContain('Likely, not confirmed: Row 31,337');
    expect(text).toContain('2 could not be read (row 5, row 6): OSError');
    expect(text).not.toContain('planted_login');
  });

  it('keeps a clean search after a replay has ended in a new incident', () => {
    const story = searched(failed(), CLEAN);
    const { incident: before } = story;
    story
      .restart()
      .send(
        { type: 'modes-entered', modes: ['guards'], before },
        { type: 'replay-began', replay: { total: 1 } }
      )
      .run('step()', { raises: ASSERT });
    const ending = { verdict: 'same-line', after: story.incident.id } as const;
    expect(report(story.send({ type: 'replay-judged', blocking: 'on', ending }))).toContain(
      'No bad value was found in the data.\n`train_ds`: 50,000 of 50,000 rows, checked against `model.embs[2]`, `criterion`'
    );
  });

  it('starts with a snapshot’s explanation, and the line that made the tensor', () => {
    expect(report(explained(mismatched(), { ...EXPLANATION, madeAt: MADE_AT }))).toMatch(
      /^### Cause\s+```text\n`model.mask` is on the CPU\n.*\nIt comes from cell 4, line 3: self.mask.*\nFix: Make it a buffer/
    );
  });
});
