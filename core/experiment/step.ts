import { exp, log } from '../math.js';
import type { StepSize } from './types.js';

/** The step of an iteration, counted from 0, in a run of `iterations`. */
export function stepAt(stepSize: StepSize, iteration: number, iterations: number): number {
  if (typeof stepSize === 'number') return stepSize;
  if (stepSize.kind === 'horizon') return stepSize.scale / Math.sqrt(iterations);
  const { initial, offset, power } = stepSize;
  const base = 1 + iteration / offset;
  return initial / (power === 1 ? base : exp(power * log(base)));
}
