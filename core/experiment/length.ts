/** What ends a run: its iterations, its seconds, or its input. */
import { InputError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { meanDelay } from '../network/delay.js';
import { meanMsOf } from '../network/pace.js';
import { pacesOf } from '../network/timeline.js';
import { counted } from '../text.js';
import { isStream, type AlgorithmSpec, type Experiment } from './types.js';

/** About the least that an iteration takes on a real node. */
const SHORTEST_MS = 0.05;

/** The most iterations that a run in rounds can make. */
export const horizonOf = ({ iterations }: Experiment) => iterations ?? LIMITS.iterations;

/** A guess at an agent's iterations, for what must be decided before the clock has ended a run. */
export function expectedIterations(experiment: Experiment): number {
  const { seconds, network, algorithms } = experiment;
  if (!seconds) return horizonOf(experiment);
  const { delay } = network;
  const waits = !algorithms.some(({ asynchronous }) => asynchronous);
  const delayMs = waits && delay.kind !== 'file' && delay.kind !== 'matrix' ? meanDelay(delay) : 0;
  const ms = Math.max(SHORTEST_MS, meanMsOf(pacesOf(network).default) + delayMs);
  return Math.min(
    waits ? horizonOf(experiment) : LIMITS.iterations,
    Math.ceil((1000 * seconds) / ms),
  );
}

/** From 0 to 1, by a run's iterations or its seconds, whichever will end it first. */
export function progressOf(
  { experiment, algorithm }: { experiment: Experiment; algorithm: AlgorithmSpec },
  iteration: number,
  elapsed: number,
): number {
  const { iterations, seconds } = experiment;
  const counts = iterations && !(algorithm.asynchronous && seconds);
  return Math.min(
    1,
    Math.max(seconds ? elapsed / seconds : 0, counts ? iteration / iterations : 0),
  );
}

export function describeLength({ iterations, seconds }: Experiment): string {
  const limits = [iterations && counted(iterations, 'iteration'), seconds && `${seconds} s`];
  return limits.filter(Boolean).join(' or ') || 'until its input ends';
}

export function checkLength({ iterations, seconds, data, algorithms }: Experiment): void {
  algorithms.forEach(({ label, asynchronous, stepSize }, i) => {
    if (asynchronous && !seconds && !isStream(data))
      throw new InputError(
        `is missing, and ${label} is asynchronous: with no common rounds, only the clock can end it. Give a time, such as seconds: 10.`,
        'seconds',
      );
    if (!asynchronous && !seconds && !iterations)
      throw new InputError('is missing: give a whole number, or a time as seconds.', 'iterations');
    if (!iterations && typeof stepSize !== 'number' && stepSize.kind === 'horizon')
      throw new InputError(
        'is scale / √iterations, and there are no iterations. Give those, or another step.',
        `algorithms.${i}.stepSize`,
      );
  });
}
