/** Reads a table's settings. They are apart from their schema, which nodes start sooner without. */
import { setsRowsAside } from './test-rows.js';
import type { FileData, TableData } from './table-schema.js';

export const splitColumnOf = (split: FileData['split']) =>
  typeof split === 'object' && 'column' in split ? split.column : undefined;

/** Whether a split deals out each class's rows. */
export const isByClass = (split: FileData['split']) =>
  typeof split === 'object' && !('column' in split);

/** Whether a split must know every row's target. */
export const isByTarget = (split: FileData['split']) => split === 'sorted' || isByClass(split);

/** The seed of the shares and of the rows set aside. It is 0 where nothing is drawn, so that all seeds share one reading. */
export function splitSeedOf(data: FileData, seed: number): number {
  const isDrawn = data.split === 'shuffled' || isByClass(data.split) || setsRowsAside(data);
  return isDrawn ? (data.splitSeed ?? seed) : 0;
}

/** One agent's file of rows, and any of their targets. */
export const filesFor = ({ path, labels }: { path: string; labels?: string }, agent: string) => ({
  path: pathFor(path, agent),
  labels: labels && pathFor(labels, agent),
});

export const pathFor = (path: string, agent: string) => path.replaceAll('{agent}', () => agent);

/** Whether `file` is the `path` of some agent. */
export function mayStandFor(path: string, file: string): boolean {
  const parts = path.split('{agent}');
  const start = parts[0].length;
  const length = (file.length - parts.join('').length) / (parts.length - 1);
  return pathFor(path, file.slice(start, start + length)) === file;
}

export const pathsOf = (data: TableData) =>
  [data, data.test]
    .flatMap((it?: { path: string; labels?: string }) => [it?.path, it?.labels])
    .filter((path) => path !== undefined);
