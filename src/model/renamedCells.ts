import type { FoundCell } from './cellBySource.js';
import type { Cell } from './investigation.js';

/** A copy of stored data in which every run and every place names its cell by its present id. */
export function withPresentIds<Data>(data: Data, present: ReadonlyMap<string, FoundCell>): Data {
  return JSON.parse(JSON.stringify(data), (_, value: Partial<Cell> | null) => {
    const cell = value?.cellId && present.get(value.cellId);
    return cell ? { ...value, ...cell, source: value.source } : value;
  }) as Data;
}
