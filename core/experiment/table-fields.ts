/** Reads a table's settings. They are apart from their schema, which nodes start sooner without. */
import type { FileData } from './table-schema.js';

/** α, under `split: { dirichlet }`. */
export const dirichletOf = (split: FileData['split']) =>
  typeof split === 'object' && 'dirichlet' in split ? split.dirichlet : undefined;

export const splitColumnOf = (split: FileData['split']) =>
  typeof split === 'object' && 'column' in split ? split.column : undefined;

/** One agent's file of rows, and any of their targets. */
export const filesFor = ({ path, labels }: { path: string; labels?: string }, agent: string) => ({
  path: pathFor(path, agent),
  labels: labels && pathFor(labels, agent),
});

export const pathFor = (path: string, agent: string) => path.replaceAll('{agent}', () => agent);
