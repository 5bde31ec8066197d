/** What an agent can be asked about its own data. No answer holds a row. */
import { DelayedLosses } from '../core/agent/delayed-losses.js';
import type { RunSettings } from '../core/agent/settings.js';
import type { Breathe } from '../core/breathe.js';
import { regularize } from '../core/costs/row-loss.js';
import { scoreHoldout, scoresRows } from '../core/data/holdout.js';
import type { LocalData, Problem } from '../core/data/local.js';
import { PATH_POINTS } from '../core/metrics/schedule.js';
import { Random } from '../core/random.js';

/** A problem in one experiment. Every question carries it, so a restarted node can answer. */
export interface Setup extends Problem {
  /** The experiment's. */
  id: string;
  /** Of each agent's rows, so that a file that changes under a run is noticed. */
  fingerprints?: string[];
  /** Where agents have the same file: whose draw picks each one's held-out rows. */
  holdoutDraws?: number[];
}

/** A fingerprint ends with that of any held-out rows, which one stored at version 1 lacks. */
export const sameRows = (now = '', stored = '') => now.startsWith(stored) && !now === !stored;

/** One trial's delayed losses. */
export interface Delayed {
  settings: RunSettings;
  trial: number;
}

export type Query =
  | { kind: 'survey' }
  | { kind: 'dropped' }
  /** J_k at a point, or the mean of the delayed losses: the value, the gradient, the Hessian. */
  | { kind: 'evaluate'; hessian: boolean; delayed?: Delayed }
  | { kind: 'cumulative'; delayed: Delayed }
  /** The point is several models, each to be scored on the held-out rows. */
  | { kind: 'holdout' }
  /** Of a file's rows, or of a stream's first `rows`. */
  | { kind: 'fingerprint'; rows?: number }
  /** Whether generated rows depend on the round. */
  | { kind: 'drifts'; rounds: number }
  /** Where the camera was, without what it saw; and the target, if that is known. */
  | { kind: 'flight'; iterations: number };

export interface Answer {
  json?: unknown;
  vectors: Float64Array[];
}

export interface Flight {
  path: number[][];
  target?: number[];
}

const PATH_ROUNDS = 1000;

async function flight(data: LocalData, table: boolean, iterations: number): Promise<Flight> {
  const { width, stream } = data;
  const rows = table ? data.rows : undefined;
  const count = rows
    ? rows.length / width
    : stream
      ? iterations
      : Math.min(iterations, PATH_ROUNDS);
  const row = new Float64Array(width);
  const random = new Random(['flight']);
  const path = [];
  for (let i = 0; i < count; i += Math.ceil(count / PATH_POINTS)) {
    if (rows) row.set(rows.subarray(i * width, (i + 1) * width));
    else if (!stream || (await stream.wait(i, 1))) data.draw(row, 0, i, 1, random);
    path.push([row[0], row[1]]);
  }
  return { path, target: data.truth };
}

export interface Holding {
  data: LocalData;
  holdout?: Float64Array;
  fingerprint?: string;
}

export async function answer(
  setup: Setup,
  index: number,
  { data, holdout, fingerprint }: Holding,
  query: Exclude<Query, { kind: 'survey' | 'dropped' }>,
  point: Float64Array,
  breathe: Breathe,
): Promise<Answer> {
  const losses = ({ settings, trial }: Delayed) =>
    new DelayedLosses(settings, { index, name: setup.agents[index] }, data, trial, breathe);
  switch (query.kind) {
    case 'evaluate': {
      const { value, gradient, hessian } = query.delayed
        ? await losses(query.delayed).evaluate(point, query.hessian)
        : regularize(await data.exact!.evaluate(point, query.hessian, breathe), point, data.l2);
      return { vectors: [Float64Array.of(value), gradient, ...(hessian ? [hessian] : [])] };
    }
    case 'cumulative':
      return { vectors: [await losses(query.delayed).cumulative(point)] };
    case 'holdout':
      if (!scoresRows(index, setup.holdoutDraws)) return { vectors: [] };
      return { vectors: [await scoreHoldout(setup.table!, holdout!, point, breathe)] };
    case 'fingerprint':
      return { json: fingerprint ?? (await data.stream!.fingerprint(query.rows!)), vectors: [] };
    case 'drifts':
      return { json: await data.drifts!(query.rounds, breathe), vectors: [] };
    case 'flight':
      return { json: await flight(data, setup.table !== undefined, query.iterations), vectors: [] };
  }
}
