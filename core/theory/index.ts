import { stepAt } from '../experiment/step.js';
import type { MaybeYield } from '../maybe-yield.js';
import { sampledIterations } from '../measurement/sampling.js';
import { arrival, soonestStep } from './arrival.js';
import { total } from './mean.js';
import { modelOf, type Model } from './model.js';
import { lectureTerms } from './orders.js';
import { whyNoPrediction, type TheoryInput } from './scope.js';
import { largestStableStep, steadyMsd } from './steady.js';
import { Trajectory } from './trajectory.js';
import type { AlgorithmPrediction, PredictedCurves } from './types.js';

export { whyNoPrediction, type TheoryInput };
export { checkUnifiedForm } from './unified-check.js';

const EFFORT = { tolerance: 1e-10, work: 1.5e10 };

const fromDb = (db: number) => Math.exp((db * Math.LN10) / 10);
const stepOf = ({ algorithm, experiment }: TheoryInput) =>
  stepAt(algorithm.stepSize, 0, experiment.iterations);

async function curvesOf(
  model: Model,
  stepSize: number,
  iterations: number[],
  maybeYield: MaybeYield,
) {
  const trajectory = new Trajectory(model, stepSize, EFFORT, maybeYield);
  const curves: PredictedCurves = { msd: [], centroidError: [], disagreement: [] };
  for (const iteration of iterations) {
    const split = await trajectory.at(iteration);
    if (!split) break;
    curves.msd.push(total(split));
    curves.centroidError.push(split.centroidError);
    curves.disagreement.push(split.disagreement);
    await maybeYield();
  }
  return curves;
}

/** The expected MSD at ascending `iterations`, for a run that `whyNoPrediction` lets through. */
export async function predictCurves(
  input: TheoryInput,
  iterations: number[],
  maybeYield: MaybeYield,
): Promise<PredictedCurves> {
  return curvesOf(await modelOf(input, maybeYield), stepOf(input), iterations, maybeYield);
}

/** A sentence, if the theory applies and the step is not mean-square stable. */
export async function stepWarning(
  input: TheoryInput,
  maybeYield: MaybeYield,
): Promise<string | undefined> {
  if (whyNoPrediction(input)) return undefined;
  const model = await modelOf(input, maybeYield);
  const stepSize = stepOf(input);
  // Under this, 1 − μσ_h² rounds to 1, which would read as unstable.
  if (stepSize * model.curvature < 1e-15) return undefined;
  if ((await steadyMsd(model, stepSize, maybeYield)) !== null) return undefined;
  const limit = await largestStableStep(model, maybeYield);
  const shown = (step: number) => Number(step.toPrecision(4));
  const verdict =
    stepSize > limit && limit > 0
      ? `is past the largest mean-square stable step, ${shown(limit)}`
      : 'is not mean-square stable on this graph';
  return `The step ${shown(stepSize)} of ${input.algorithm.label} ${verdict}: its expected MSD grows without bound.`;
}

/** One run's part of `peergrad predict`. */
export async function predictRun(
  input: TheoryInput,
  parameters: Record<string, unknown>,
  targetDb: number | undefined,
  maybeYield: MaybeYield,
): Promise<AlgorithmPrediction> {
  const run = { label: input.algorithm.label, algorithm: input.algorithm.name, parameters };
  const noPrediction = whyNoPrediction(input);
  if (noPrediction) return { ...run, noPrediction };

  const model = await modelOf(input, maybeYield);
  const stepSize = stepOf(input);
  const iterations = sampledIterations(input.experiment.iterations);
  const curves = await curvesOf(model, stepSize, iterations, maybeYield);
  const steady = await steadyMsd(model, stepSize, maybeYield);
  const near = (msd: number) => msd <= steady! * fromDb(1) && msd >= steady! * fromDb(-1);
  const settling =
    steady && stepSize > 0 ? await arrival(model, stepSize, near, maybeYield) : Infinity;
  const limit = await largestStableStep(model, maybeYield);
  return {
    ...run,
    stepSize,
    iterations: iterations.slice(0, curves.msd.length),
    curves,
    steadyStateMsd: steady,
    settlingIterations: settling < Infinity ? settling : null,
    largestStableStep: limit,
    ...(targetDb !== undefined && {
      target: await soonestStep(model, limit, fromDb(targetDb), maybeYield),
    }),
    ...lectureTerms(input, model, stepSize),
  };
}
