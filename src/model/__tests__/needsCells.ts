// A short way to write past cells, surveys and plans in the planner's tests.
import type { VariableFacts, VariablesSurvey } from '../../protocol/carry.js';
import type { Needs, PastCell } from '../needs/types.js';
import { statementsOf } from '../statements.js';

/** A cell whose last line is `# failed` did not finish, and one with `# once` must not run again. */
export function pastCells(sources: readonly string[]): PastCell[] {
  return sources.map(source => ({
    source,
    finished: !/# .*failed/.test(source),
    repeatable: !/# .*once/.test(source)
  }));
}

/** Has every name that the cells bind but those in `lost`, with the facts in `special`. */
export function surveyOf(
  sources: readonly string[],
  lost: string,
  special: Record<string, Partial<VariableFacts>> = {}
): VariablesSurvey {
  const kinds = new Map<string, VariableFacts['kind']>();
  for (const { binds, imports, defines, assignments } of sources.flatMap(statementsOf)) {
    const isConstant = assignments[0]?.value?.literal !== undefined;
    const kind = imports.length
      ? 'imported'
      : defines
        ? 'defined'
        : isConstant
          ? 'constant'
          : 'data';
    binds.forEach(name => kinds.set(name, kind));
  }
  const names = new Set([...kinds.keys(), ...Object.keys(special)]);
  lost.split(' ').forEach(name => names.delete(name));
  const variables = [...names].map(name => ({
    ...{ name, kind: kinds.get(name) ?? 'data', savable: true, hasWeights: false, holds: [] },
    ...special[name]
  }));
  return { variables, bytes: 0 };
}

/** As in `0:set-up 2<i,df> 3`, which has each cell with its part and its `rebinds`. */
export function inShort({ cells }: Needs): string {
  return cells
    .map(
      ({ index, part, rebinds }) =>
        `${index}${part ? `:${part.kind}` : ''}${rebinds.length ? `<${rebinds}>` : ''}`
    )
    .join(' ');
}

export const IMPORTS = `import os, random, time, numpy as np, pandas as pd, torch, wandb, helpers
import matplotlib.pyplot as plt
from torch import nn
from torch.utils.data import DataLoader, Dataset
from transformers import AutoModel, AutoTokenizer, Trainer`;

export const MODEL =
  'model = nn.Linear(4, 3).cuda()\nopt = torch.optim.SGD(model.parameters(), 0.1)';
export const LOOP = `for x, y in loader:
    x = x.to("cuda")
    loss = model(x).sum()
    loss.backward()
    opt.step()`;
