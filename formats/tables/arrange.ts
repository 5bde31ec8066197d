import type { TablePlan } from '../../core/data/table-types.js';
import { finder } from './names.js';

export type Arrange = (raw: Float64Array, from: number, out: Float64Array, at: number) => void;

/**
 * Copies a row from an agent's own columns into the plan's. `signs` holds ±1 for each class code;
 * without it the target is copied as it is. `codes` has the numbers that stand for categories' values.
 */
export function arranger(
  plan: TablePlan,
  columns: string[],
  signs?: number[],
  codes: (Map<string, number> | undefined)[] = [],
): Arrange {
  const { features, intercept, dimension } = plan;
  const find = finder(columns);
  // Only in LIBSVM can a column be absent, and there that means zero.
  const places = Int32Array.from(features, (it) => find((it.category ?? it).column) ?? -1);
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
    if (target >= 0) out[at + dimension] = signs ? signs[raw[from + target]] : raw[from + target];
  };
}
