import { expectedIterations, horizonOf } from '../experiment/length.js';
import { stepAt } from '../experiment/step.js';
import { driftOf } from '../experiment/types.js';
import type { MaybeYield } from '../maybe-yield.js';
import { sampledIterations } from '../measurement/sampling.js';
import { arrival, soonestStep } from './arrival.js';
import { total } from './mean.js';
import { modelOf, type ModalModel } from './model.js';
import { lectureTerms } from './orders.js';
import { randomNetworkOf } from './random-network.js';
import { NoConvergence, type Recursion } from './recursion.js';
import { mixesUnevenly, whyNoPrediction, type TheoryInput } from './scope.js';
import { steadyMsd } from './steady.js';
import { bestTrackingStep, largestStableStep } from './steps.js';
import { Trajectory } from './trajectory.js';
import type { AlgorithmPrediction, PredictedCurves } from './types.js';

export { whyNoPrediction, type TheoryInput };
export { checkUnifiedForm } from './unified-check.js';

const EFFORT = { tolerance: 1e-10, work: 1.5e10 };

const fromDb = (db: number) => Math.exp((db * Math.LN10) / 10);
const stepOf = ({ algorithm, experiment }: TheoryInput) =>
  stepAt(algorithm.stepSize, 0, horizonOf(experiment));

function inModes(model: ModalModel, maybeYield: MaybeYield): Recursion {
  return {
    curvature: model.curvature,
    trajectory: (stepSize, effort) => new Trajectory(model, stepSize, effort, maybeYield),
    steadyMsd: (stepSize) => steadyMsd(model, stepSize, maybeYield),
    isStable: async (stepSize) => (await steadyMsd(model, stepSize, maybeYield)) !== null,
  };
}

/** Only an undirected graph that never changes has a `model` in its modes. */
async function recursionOf(input: TheoryInput, maybeYield: MaybeYield) {
  if (mixesUnevenly(input)) return { recursion: await randomNetworkOf(input, maybeYield) };
  const model = await modelOf(input, maybeYield);
  return { recursion: inModes(model, maybeYield), model };
}

function unlessUnsettled<T>(finding: Promise<T>): Promise<T | undefined> {
  return finding.catch((error) => {
    if (error instanceof NoConvergence) return undefined;
    throw error;
  });
}

async function curvesOf(
  recursion: Recursion,
  stepSize: number,
  iterations: number[],
  maybeYield: MaybeYield,
) {
  const trajectory = recursion.trajectory(stepSize, EFFORT);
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
  const { recursion } = await recursionOf(input, maybeYield);
  return curvesOf(recursion, stepOf(input), iterations, maybeYield);
}

/** A sentence if the step is not mean-square stable, or another if the theory cannot tell. */
export async function checkStep(
  input: TheoryInput,
  maybeYield: MaybeYield,
): Promise<{ unstable?: string; unchecked?: string }> {
  const { label } = input.algorithm;
  const unchecked = (why: string) => ({
    unchecked: `The step of ${label} is not checked for stability: ${why.replace(/\.$/, '')}.`,
  });
  const outside = whyNoPrediction(input);
  if (outside) return unchecked(outside);
  const { recursion } = await recursionOf(input, maybeYield);
  const stepSize = stepOf(input);
  // Under this, 1 − μσ_h² rounds to 1, which would read as unstable.
  if (stepSize * recursion.curvature < 1e-15) return {};
  const stable = await unlessUnsettled(recursion.isStable(stepSize));
  if (stable !== false) return stable ? {} : unchecked('its recursion takes too long to settle');
  const limit = await unlessUnsettled(largestStableStep(recursion));
  const shown = (step: number) => Number(step.toPrecision(4));
  const verdict =
    limit && stepSize > limit
      ? `is past the largest mean-square stable step, ${shown(limit)}`
      : 'is not mean-square stable on this graph';
  return {
    unstable: `The step ${shown(stepSize)} of ${label} ${verdict}: its expected MSD grows without bound.`,
  };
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

  const { recursion, model } = await recursionOf(input, maybeYield);
  const stepSize = stepOf(input);
  const iterations = sampledIterations(expectedIterations(input.experiment));
  const curves = await curvesOf(recursion, stepSize, iterations, maybeYield);
  const steady = await unlessUnsettled(recursion.steadyMsd(stepSize));
  const near = (msd: number) => msd <= steady! * fromDb(1) && msd >= steady! * fromDb(-1);
  const settling =
    steady && stepSize > 0 ? await arrival(recursion, stepSize, near, maybeYield) : Infinity;
  const limit = await unlessUnsettled(largestStableStep(recursion));
  const tracking =
    limit && driftOf(input.experiment.data) > 0
      ? await unlessUnsettled(bestTrackingStep(recursion, limit))
      : undefined;
  const soonest = (db: number) =>
    unlessUnsettled(soonestStep(recursion, limit!, fromDb(db), maybeYield, tracking?.stepSize));
  return {
    ...run,
    stepSize,
    iterations: iterations.slice(0, curves.msd.length),
    curves,
    steadyStateMsd: steady,
    settlingIterations: settling < Infinity ? settling : null,
    largestStableStep: limit,
    ...(tracking && { tracking }),
    ...(targetDb !== undefined && limit !== undefined && { target: await soonest(targetDb) }),
    ...(model && lectureTerms(input, model, stepSize)),
  };
}
