/** What an agent can be asked about its own data. No answer holds a row. */
import { DelayedLosses } from '../../core/agent/delayed-losses.js';
import type { RunSettings } from '../../core/agent/settings.js';
import type { Problem } from '../../core/data/problem.js';
import type { RowSet } from '../../core/data/row-set.js';
import type { TestSummary } from '../../core/data/table-types.js';
import type { Purpose } from '../../core/data/test-rows.js';
import type { Unusable } from '../../core/data/unusable.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { looksConvex } from '../../core/objectives/check-convex.js';
import { checkGradient } from '../../core/objectives/check-gradient.js';
import { gradientCovariance } from '../../core/objectives/covariance.js';
import { gradientErrors } from '../../core/objectives/gradient-noise.js';
import type { Objective } from '../../core/objectives/objective.js';
import { scoreSum } from '../../core/objectives/score.js';
import { findOptimum, type SolverOptions } from '../../core/solvers/optimum.js';
import { NoOptimum, type Oracle } from '../../core/solvers/types.js';
import { concatenated, stretchesOf } from '../../core/vector.js';
import { cameraPath, someRows } from './some-rows.js';

/** A problem in one experiment. Each new connection is sent it, so a restarted node can answer. It is never changed. */
export interface Setup extends Problem {
  /** The experiment's. */
  id: string;
  /** Of each agent's rows, so that a file that changes under a run is noticed. */
  fingerprints?: string[];
  /** Where agents have the same file: whose draw picks each one's held-out rows. */
  holdoutDraws?: number[];
  /** Where agents' files overlap: each row's key decides whether it is held out. */
  holdoutByKey?: true;
  /** What each agent found in its part of a shared file. It only saves every agent from judging all rows. */
  unusable?: Unusable[];
}

/** A fingerprint ends with that of any test rows, which one stored at version 1 lacks. */
export const sameRows = (now = '', stored = '') => now.startsWith(stored) && !now === !stored;

/** One trial's delayed losses. */
export interface Delayed {
  settings: RunSettings;
  trial: number;
}

export type Query =
  /** Among its part of a file that all agents have, or null if it has judged all rows. */
  | { kind: 'unusable' }
  | { kind: 'summary' }
  | { kind: 'dropped' }
  /** The sorted keys of its rows that leave `part` when divided by `parts`. */
  | { kind: 'row-keys'; part: number; parts: number }
  | { kind: 'test-summary' }
  /** J_k at a point, or the mean of the delayed losses: the value, the gradient, the Hessian. */
  | { kind: 'evaluate'; hessian: boolean; delayed?: Delayed }
  /** Of one row's gradient at a point. */
  | { kind: 'covariance' }
  /** Draws of the error of the gradient on its generated rows, at a point. */
  | { kind: 'gradient-errors' }
  /** The point that its source declares, if any. */
  | { kind: 'truth' }
  /** What one evaluation takes. */
  | { kind: 'work' }
  | { kind: 'cumulative'; delayed: Delayed }
  /** The point is several models: J_k at each, and then ∇J_k at each. */
  | { kind: 'loss' }
  /** The point is several models, or none: the sum of each over the rows for that purpose. */
  | { kind: 'score'; purpose: Purpose }
  /** Of J_k alone, or else why it has none. */
  | { kind: 'minimizer'; options: SolverOptions }
  /** Fails if a plugin's cost contradicts itself. */
  | { kind: 'check-gradient' }
  /** Whether it looks convex around the point. */
  | { kind: 'check-convex' }
  /** Of a file's rows, or of a stream's first `rows`. */
  | { kind: 'fingerprint'; rows?: number }
  /** Whether generated rows depend on the round. */
  | { kind: 'drifts'; rounds: number }
  /** Where the camera was, without what it saw; and the target, if that is known. */
  | { kind: 'camera-path'; iterations: number };

export interface QueryAnswer {
  json?: unknown;
  vectors: Float64Array[];
}

/** What an agent holds of one problem. */
export interface AgentData {
  objective: Objective;
  testRows?: RowSet;
  validationRows?: RowSet;
  /** Of its test file. */
  test?: TestSummary;
  fingerprint: string;
}

/** All agents run the same code, so a few of them try it, each on a few rows. */
const CHECK = { agents: 8, rows: 64 };

export async function answer(
  setup: Setup,
  index: number,
  { objective, testRows, validationRows, test, fingerprint }: AgentData,
  query: Exclude<Query, { kind: 'unusable' | 'summary' | 'dropped' | 'row-keys' }>,
  point: Float64Array,
  maybeYield: MaybeYield,
): Promise<QueryAnswer> {
  const { data, dimension } = objective;
  const json = (value: unknown) => ({ json: value, vectors: [] });
  const losses = ({ settings, trial }: Delayed) =>
    new DelayedLosses(settings, { index, name: setup.agents[index] }, objective, trial, maybeYield);
  const rowsToCheck = () =>
    index < CHECK.agents ? someRows(data, CHECK.rows) : new Float64Array(0);
  const forEachModel = async <T>(compute: (w: Float64Array) => Promise<T>) => {
    const all = [];
    for (const w of stretchesOf(point, dimension)) {
      all.push(await compute(w));
      const pause = maybeYield();
      if (pause) await pause;
    }
    return all;
  };
  switch (query.kind) {
    case 'evaluate': {
      const { value, gradient, hessian } = query.delayed
        ? await losses(query.delayed).evaluate(point, query.hessian)
        : await objective.evaluate(point, query.hessian, maybeYield);
      return { vectors: [Float64Array.of(value), gradient, ...(hessian ? [hessian] : [])] };
    }
    case 'covariance':
      return { vectors: [await gradientCovariance(objective, point, maybeYield)] };
    case 'gradient-errors':
      return { vectors: await gradientErrors(objective, point, maybeYield) };
    case 'truth':
      return json(data.truth ? [...data.truth] : null);
    case 'test-summary': {
      const { overlapOf } = await import('../shares/training-rows.js');
      const overlap =
        data.rows && (await overlapOf(data.rows, testRows!, setup.table!, maybeYield));
      return json({ ...test, overlap });
    }
    case 'work':
      return json(objective.work());
    case 'cumulative':
      return { vectors: [await losses(query.delayed).cumulative(point)] };
    case 'loss': {
      const all = await forEachModel((w) => objective.lossAndGradient(w, maybeYield));
      const values = Float64Array.from(all, ({ value }) => value);
      return { vectors: [values, concatenated(all.map(({ gradient }) => gradient))] };
    }
    case 'score': {
      const rows = query.purpose === 'test' ? testRows : validationRows;
      const sums = await forEachModel((w) => scoreSum(objective, w, rows!, maybeYield));
      return { vectors: [Float64Array.from(sums)] };
    }
    case 'minimizer':
      try {
        const oracle: Oracle = async ([w], hessian) => [
          await objective.evaluate(w, hessian, maybeYield),
        ];
        const options = { ...query.options, work: objective.work() };
        return { vectors: [await findOptimum(oracle, options, maybeYield)] };
      } catch (error) {
        if (error instanceof NoOptimum) return json(error.detail);
        throw error;
      }
    case 'check-gradient':
      return json(checkGradient(objective, await rowsToCheck()));
    case 'check-convex':
      return json(looksConvex(objective, await rowsToCheck(), point));
    case 'fingerprint':
      return json(
        query.rows === undefined ? fingerprint : await data.stream!.fingerprint(query.rows),
      );
    case 'drifts':
      return json(await data.drifts!(query.rounds, maybeYield));
    case 'camera-path':
      return json(await cameraPath(data, setup.table !== undefined, query.iterations));
  }
}
