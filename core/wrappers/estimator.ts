import type { Feedback } from '../agent/feedback.js';
import type { MethodOptions } from '../experiment/types.js';
import type { Objective } from '../objectives/objective.js';
import { withMomentum } from './momentum.js';
import { saga } from './saga.js';
import type { Estimator, Sleeps } from './types.js';

/** The options that wrap the gradient, from the inside out. Undefined if there are none. */
export function estimatorOf(
  { estimator, momentum }: MethodOptions,
  objective: Objective,
  feedback: Feedback,
  trials: number,
  sleeps: Sleeps,
): Estimator | undefined {
  // A full batch has no noise to remove.
  const inner =
    estimator && feedback.size > 0 ? saga(objective, feedback, trials, sleeps) : undefined;
  if (!momentum) return inner;
  const plain: Estimator = { state: [], gradient: (out, w) => feedback.gradient(out, w) };
  return withMomentum(inner ?? plain, momentum, { trials, dimension: objective.dimension }, sleeps);
}
