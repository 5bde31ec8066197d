import type { TablePlan } from '../../core/data/table-types.js';
import { finder } from '../tables/names.js';

export type Arrange = (raw: Float64Array, from: number, out: Float64Array, at: number) => void;

/** For each of the plan's features, its place among an agent's own columns. Only in LIBSVM can it be absent, as −1. */
export function placesIn({ features }: TablePlan, columns: string[]): Int32Array {
  const find = finder(columns);
  return Int32Array.from(features, (it) => find((it.category ?? it).column) ?? -1);
}

/**
 * Copies a row from an agent's own columns into the plan's. `targets` stand for the class codes;
 * without them the target is copied as it is. `codes` has the numbers that stand for categories' values.
 */
export function arranger(
  plan: TablePlan,
  columns: string[],
  targets?: number[],
  codes: (Map<string, number> | undefined)[] = [],
): Arrange {
  const { features, intercept, dimension } = plan;
  const places = placesIn(plan, columns);
  // A value that this agent never met matches none of its rows.
  const wanted = features.map(
    ({ category }, i) => category && (codes[places[i]]!.get(category.value) ?? -1),
  );
  const shifts = Float64Array.from(features, ({ shift }) => shift);
  const scales = Float64Array.from(features, ({ scale }) => scale);
  const target = plan.target === null ? -1 : columns.length;
  return (raw, from, out, at) => {
    for (let i = 0; i < places.length; i++) {
      const cell = places[i] < 0 ? 0 : raw[from + places[i]];
      const value = wanted[i] === undefined ? cell : Number(cell === wanted[i]);
      out[at + i] = (value - shifts[i]) / scales[i];
    }
    if (intercept) out[at + dimension - 1] = 1;
    if (target >= 0)
      out[at + dimension] = targets ? targets[raw[from + target]] : raw[from + target];
  };
}
