/**
 * The curves that need the agents' data. Rows stay where they are, so the iterates go to them, and only
 * once the run's clock has stopped.
 */
import type { Final } from '../core/agent/protocol.js';
import { hasClasses } from '../core/data/table-types.js';
import { testRowsOf, type Purpose } from '../core/data/test-rows.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { networkPoint } from '../core/measurement/aggregator.js';
import type { EvaluatedPoint, Metric } from '../core/metrics/types.js';
import { scoreOf } from '../core/objectives/score.js';
import type { FittedModel } from '../core/result.js';
import { addScaled, concatenated, mean, meanOf, stretchesOf } from '../core/vector.js';
import type { Backend } from './backend.js';
import type { Prepared } from './prepared.js';
import type { Run } from './run.js';
import { modelInFileUnits } from './table-model.js';

/** Numbers in the models of one question, over all agents that it goes to. */
const QUESTION_NUMBERS = 4_000_000;
const NOTHING = new Float64Array(0);

interface Scored {
  models: Float64Array;
  rows: number;
  scores: Float64Array;
}

/** J and ∇J at each of the `models`. */
async function lossesAt(models: Float64Array, { setup }: Prepared, backend: Backend) {
  const answers = await backend.ask(
    setup,
    { kind: 'loss' },
    setup.agents.map(() => models),
  );
  const [losses, gradients] = [0, 1].map((i) => meanOf(answers.map(({ vectors }) => vectors[i])));
  return { losses, gradients };
}

/**
 * At a declared w°, the gradient on generated rows is all sampling error. Taking that slope out of the cost
 * leaves the loss at w° as it is, and puts its minimum there.
 */
function removeSlope(
  { losses, gradients }: { losses: Float64Array; gradients: Float64Array },
  models: Float64Array,
  optimum: Float64Array,
  slope: Float64Array,
): void {
  const n = optimum.length;
  models.forEach((w, at) => {
    losses[Math.floor(at / n)] -= slope[at % n] * (w - optimum[at % n]);
    gradients[at] -= slope[at % n];
  });
}

/** Each model on all rows for a purpose, if there are any. `models` has every agent's in one trial, then in the next. */
async function scoresOf(
  purpose: Purpose,
  models: Float64Array,
  prepared: Prepared,
  backend: Backend,
): Promise<Scored | undefined> {
  const { setup, summaries, dimension } = prepared;
  const test = testRowsOf(summaries, setup.holdoutDraws, purpose);
  if (!test) return undefined;
  const agents = setup.agents.length;
  const ask = (pointOf: (k: number) => Float64Array) =>
    backend.ask(
      setup,
      { kind: 'score', purpose },
      setup.agents.map((_, k) => pointOf(k)),
    );
  const sums = new Float64Array(models.length / dimension);
  if (test.holders.length === 1) {
    // Every agent has all the rows, so they take the models in turn.
    const all = stretchesOf(models, dimension);
    const own = (k: number) =>
      Array.from({ length: Math.ceil((all.length - k) / agents) }, (_, t) => all[t * agents + k]);
    (await ask((k) => concatenated(own(k)))).forEach(({ vectors: [byTrial] }, k) =>
      byTrial.forEach((sum, trial) => (sums[trial * agents + k] = sum)),
    );
  } else {
    const holders = new Set(test.holders);
    const step = Math.ceil(QUESTION_NUMBERS / (holders.size * dimension));
    for (let first = 0; first < sums.length; first += step) {
      const some = models.subarray(first * dimension, (first + step) * dimension);
      const part = sums.subarray(first, first + step);
      const answers = await ask((k) => (holders.has(k) ? some : NOTHING));
      for (const k of holders) addScaled(part, part, 1, answers[k].vectors[0]);
    }
  }
  return {
    models,
    rows: test.count,
    scores: sums.map((sum) => scoreOf(setup.table!, sum, test.count)),
  };
}

/** The mean of the agents' first trial, in the file's units. */
export const meanModel = ({ prepared: { setup }, plan }: Run, finals: Final[]) =>
  setup.table &&
  modelInFileUnits(setup, meanOf(finals.map(({ iterate }) => iterate)), plan.catalogue);

/** `known` saves asking again, if it starts with the same models. */
export async function holdoutScore(
  prepared: Prepared,
  finals: Final[],
  backend: Backend,
  known?: Scored,
): Promise<FittedModel['holdout']> {
  const models = concatenated(finals.map(({ iterate }) => iterate));
  const test =
    known && models.every((x, i) => x === known.models[i])
      ? known
      : await scoresOf('test', models, prepared, backend);
  const key = hasClasses(prepared.setup.table) ? 'accuracy' : 'rmse';
  return test && { rows: test.rows, [key]: mean(test.scores.subarray(0, finals.length)) };
}

/** Adds the evaluated curves to a run's samples, in order and as far as their iterates are at hand. Gives the last test scores. */
export async function evaluate(
  run: Run,
  backend: Backend,
  maybeYield: MaybeYield,
): Promise<Scored | undefined> {
  if (run.unevaluated.length === 0) return undefined;
  const { settings, prepared } = run;
  const { catalogue } = run.plan;
  const { dimension, optimum } = prepared;
  const metrics = settings.metrics.map(catalogue.metric).filter((it) => it.evaluate);
  const costed = metrics.some(({ needs }) => needs?.includes('cost'));
  const atOptimum = costed && optimum ? await lossesAt(optimum, prepared, backend) : undefined;
  const optimalLoss = atOptimum?.losses[0] ?? NaN;
  const valueOf = (metric: Metric, point: EvaluatedPoint) => {
    try {
      return metric.evaluate!(point);
    } catch (error) {
      throw new Error(`the metric ${metric.name}: ${catalogue.explain(error)}`);
    }
  };

  let test: Scored | undefined;
  for (const [iteration, sample] of run.unevaluated) {
    if (!sample.iterates) break;
    const agents = sample.iterates.length / (sample.trials * dimension);
    const trials = stretchesOf(sample.iterates, agents * dimension).map((iterates) =>
      networkPoint(iterates, dimension, optimum),
    );
    const centroids = concatenated(trials.map(({ centroid }) => centroid));
    const cost = costed ? await lossesAt(centroids, prepared, backend) : undefined;
    if (cost && prepared.fit?.declared)
      removeSlope(cost, centroids, optimum!, atOptimum!.gradients);
    test = await scoresOf('test', sample.iterates, prepared, backend);
    const validation = await scoresOf('validation', sample.iterates, prepared, backend);
    const ofTrial = (scored: Scored | undefined, t: number) =>
      scored?.scores.subarray(t * agents, (t + 1) * agents) ?? NOTHING;
    const points = trials.map((point, t) => ({
      ...point,
      iteration,
      loss: cost?.losses[t] ?? NaN,
      gradient: cost?.gradients.subarray(t * dimension, (t + 1) * dimension) ?? NOTHING,
      optimalLoss,
      testScores: ofTrial(test, t),
      validationScores: ofTrial(validation, t),
    }));
    for (const metric of metrics)
      sample.values.set(
        metric.name,
        Float64Array.from(points, (point) => valueOf(metric, point)),
      );
    Object.assign(sample, { iterates: undefined, evaluated: true });
    await maybeYield();
  }
  return test;
}
