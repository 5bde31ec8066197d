import type { Fields } from '../plugin.js';

/** Where an exchange's fields stand in its numbers. It is the same for every agent. */
export interface MessageLayout {
  exchange: number;
  /** The numbers that each field has in one trial. */
  widths: number[];
  /** Each field's start, and then the end of the last. A field holds trial after trial. */
  starts: number[];
  /** Whether a field is one vector for all neighbours. */
  shared: boolean[];
  length: number;
}

export const NOT_COMBINABLE =
  'mix and push need a field that all neighbours got, and a vector of its size';
export const OTHER_SIZES = 'an exchange must send fields of the same sizes in every iteration';

export function layoutOf(
  exchange: number,
  fields: Fields,
  trials: number,
  neighbours: number,
): MessageLayout {
  const starts = [0];
  for (const field of fields) {
    const each = field instanceof Float64Array ? [field] : field;
    const sound =
      Array.isArray(each) &&
      each.every((it) => it instanceof Float64Array && it.length % trials === 0);
    if (!sound || (each === field && each.length !== neighbours))
      throw new Error('a field must be an agent.vector(), or a list with one for each neighbour');
    starts.push(starts.at(-1)! + (each[0]?.length ?? 0));
  }
  const shared = fields.map((field) => field instanceof Float64Array);
  const widths = shared.map((_, f) => (starts[f + 1] - starts[f]) / trials);
  return { exchange, starts, shared, widths, length: starts.at(-1)! };
}

/** Throws unless a field can be combined into `out`. */
export function checkCombinable(
  { starts, shared }: MessageLayout,
  field: number,
  out: Float64Array,
) {
  if (!(field < shared.length)) throw new Error(`the message has no field ${field}`);
  if (!shared[field] || out.length !== starts[field + 1] - starts[field])
    throw new Error(NOT_COMBINABLE);
}
