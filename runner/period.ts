/** What a run's settings say of the period of its curves, before it has run. */
import { expectedIterations } from '../core/experiment/length.js';
import { isLinked } from '../core/run-options.js';
import { hopsOf } from '../core/graph/fixed.js';
import { CLOSING_POINTS, type Closing } from '../core/measurement/sampling.js';
import { scheduleIn } from '../core/schedule/phases.js';
import { roundLengthOf } from '../core/transforms/active.js';
import type { RunPlan } from './plan.js';

/** The periods that the evaluated points are spread over where a plugin may have one of its own. */
const LIKELY_PERIODS = Array.from({ length: 19 }, (_, i) => i + 2);

/** In a shorter run, a period that nobody declared would not be seen. */
const FEWEST_ITERATIONS = 40;

/** The iterations after which its links repeat, or 1. */
export function declaredPeriod(plan: RunPlan): number {
  const { experiment, algorithm, catalogue, graph } = plan;
  if (!isLinked(experiment, algorithm, catalogue)) return 1;
  const length = roundLengthOf(plan);
  const schedule = scheduleIn(experiment);
  if (schedule?.kind === 'sequence') return length * schedule.edges.length;
  if (schedule?.kind === 'one-peer') return length * (hopsOf(graph.agents.length).length || 1);
  return length;
}

/** `room` is how many points of its iterates can be kept. */
export function closingOf(plan: RunPlan, points: number, room: number): Closing | undefined {
  const { experiment, algorithm, catalogue } = plan;
  const count = Math.min(CLOSING_POINTS - 1, room - points);
  const period = declaredPeriod(plan);
  if (period > 1) return { periods: [period], count: Math.min(count, period - 1) };
  // A unified form is the same in every iteration.
  const unknown =
    expectedIterations(experiment) >= FEWEST_ITERATIONS &&
    (Boolean(algorithm.transforms?.length) ||
      (catalogue.isPlugged('algorithm', algorithm.name) &&
        !catalogue.algorithm(algorithm.name).unified));
  // On the mere chance of a period, the evaluation's work is at most doubled.
  return unknown && points >= CLOSING_POINTS ? { periods: LIKELY_PERIODS, count } : undefined;
}
