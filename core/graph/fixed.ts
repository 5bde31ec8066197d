import type { Ends } from './simple.js';

/** Each agent joined to the `reach` agents that follow it around a circle. */
export function circulant(size: number, reach: number): Ends {
  const ends: Ends = [];
  for (let step = 1; step <= reach; step++) {
    for (let k = 0; k < size; k++) ends.push(k, (k + step) % size);
  }
  return ends;
}

function complete(size: number): Ends {
  const ends: Ends = [];
  for (let k = 0; k < size; k++) for (let l = 0; l < k; l++) ends.push(l, k);
  return ends;
}

const tree = (size: number, parent: (k: number) => number): Ends =>
  Array.from({ length: size - 1 }, (_, k) => [parent(k + 1), k + 1]).flat();

/** How far the arcs of an exponential graph reach: 1, 2, 4, … */
export const hopsOf = (size: number) =>
  Array.from({ length: 32 - Math.clz32(size - 1) }, (_, j) => 1 << j);

/** An arc from each agent to the one that is `hop` places on, around a circle. */
export const arcsOfHop = (size: number, hop: number): Ends =>
  Array.from({ length: size }, (_, k) => [k, (k + hop) % size]).flat();

/** The topologies that their number of agents settles. */
export const fixed = {
  ring: (size: number, directed: boolean) =>
    size > (directed ? 1 : 2) ? circulant(size, 1) : complete(size),
  exponential: (size: number) => hopsOf(size).flatMap((hop) => arcsOfHop(size, hop)),
  path: (size: number) => tree(size, (k) => k - 1),
  star: (size: number) => tree(size, () => 0),
  complete,
};

/** Agents row by row. A side of 1 or 2 is not wrapped: that would give a loop or double an edge. */
export function lattice(rows: number, columns: number, wrap: boolean): Ends {
  const ends: Ends = [];
  const joined = (at: number, side: number) => at + 1 < side || (wrap && side > 2);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const k = row * columns + column;
      if (joined(column, columns)) ends.push(k, row * columns + ((column + 1) % columns));
      if (joined(row, rows)) ends.push(k, ((row + 1) % rows) * columns + column);
    }
  }
  return ends;
}
