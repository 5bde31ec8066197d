/** What the agents have agreed on before a run, and its stored form. */
import type { Setup } from '../formats/agent-data/queries.js';
import type { ShardSummary } from '../core/data/table-types.js';
import { listOf } from '../core/vector.js';

export interface Prepared {
  setup: Setup;
  dimension: number;
  summaries?: ShardSummary[];
  optimum?: Float64Array;
  /** Where w° rests on generated rows: it is the declared point, or a fit with this expected squared error. */
  fit?: { declared?: true; error?: number };
  /** Why a file has none. */
  noOptimum?: string;
  /** Generated rows depend on the round, so there is no one cost. */
  drifts?: boolean;
  /** By agent, for `start: local`. */
  localStarts?: number[][];
  notes: string[];
}

/** Plain JSON. Runs on the same problem still share theirs when it is read back. */
export interface StoredPrepared {
  problems: (Omit<Prepared, 'optimum' | 'summaries'> & {
    optimum?: number[];
    /** The stored format has this key for the summaries. */
    surveys?: ShardSummary[];
  })[];
  places: number[];
}

export function preparedToJson(all: Prepared[]): StoredPrepared {
  const distinct = [...new Set(all)];
  const problems = distinct.map(({ optimum, summaries, ...rest }) => ({
    ...rest,
    setup: { ...rest.setup, unusable: undefined },
    optimum: optimum && listOf(optimum),
    surveys: summaries,
  }));
  return { problems, places: all.map((it) => distinct.indexOf(it)) };
}

export function preparedFromJson({ problems, places }: StoredPrepared): Prepared[] {
  const all = problems.map(({ optimum, surveys, ...rest }) => ({
    ...rest,
    optimum: optimum && Float64Array.from(optimum),
    summaries: surveys,
  }));
  return places.map((place) => all[place]);
}
