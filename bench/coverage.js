// How often each 95% interval holds the truth, over runs that differ in their seed.
import { predict, simulate } from '../dist/index.js';
import { compared } from '../dist/report/compared.js';
import { diffusion, median, say } from './measure.js';

const SEEDS = Number(process.env.BENCH_SEEDS ?? 200);
const TRIALS = [1, 2, 5, 20];

const mean = (values) => values.reduce((sum, it) => sum + it, 0) / values.length;
const percent = (flags) => `${Math.round(100 * mean(flags))}%`;
const decibels = (ratio) => (10 * Math.log10(ratio)).toFixed(2);
const seeds = (count = SEEDS) => ({ seed: Array.from({ length: count }, (_, i) => i + 1) });

function problem(dimension, stepSize, iterations, { name = 'diffusion', apart = false } = {}) {
  // Local models that are given keep the problem the same for all seeds.
  const model = (k) => Array.from({ length: dimension }, (_, i) => 1 + apart * Math.sin(k + i * k));
  const data = { kind: 'linear-model', dimension, models: [1, 2, 3, 4].map(model) };
  return diffusion({ agents: 4, iterations, data, algorithms: [{ name, stepSize }] });
}

const APART = { apart: true };
const PROBLEMS = {
  'dimension 1, fast': problem(1, 0.1, 1000),
  'dimension 2, slow': problem(2, 0.005, 2000),
  'dimension 10, fast': problem(10, 0.05, 1000, APART),
  'dimension 10, slow': problem(10, 0.005, 2000),
  'dimension 50': problem(50, 0.01, 1500, APART),
  'large step, alone': problem(2, 0.3, 1000, { name: 'non-cooperative' }),
  'just flattening': problem(10, 0.003, 2000),
  'still falling': problem(10, 0.002, 2000),
  'creeping, alone': problem(5, 0.001, 5000, { name: 'non-cooperative', ...APART }),
};

/** Of every sample at which a band has any width. */
const holds = ({ low, high }, truth) =>
  truth.flatMap((it, i) => (high[i] > low[i] * (1 + 1e-9) ? +(low[i] <= it && it <= high[i]) : []));

/** How often a level is given, how often it is given wrongly, and half the usual interval in dB. */
function levels(states, truth) {
  const misses = states.map((it) => +(it.settled && (it.low > truth || it.high < truth)));
  const widths = states.filter((it) => it.settled).map((it) => Math.sqrt(it.high / it.low));
  const width = widths.length > 0 ? `, ±${decibels(median(widths))}` : '';
  return `${percent(states.map((it) => +it.settled))} given, ${percent(misses)} wrong${width}`;
}

async function againstTheory(name, experiment) {
  const swept = { ...experiment, sweep: seeds() };
  const [{ steadyStateMsd }] = (await predict(experiment)).runs;
  const bands = [];
  const steady = [];
  for (const trials of TRIALS) {
    const { runs } = await simulate({ ...swept, trials });
    const states = runs.map((run) => run.steadyState);
    steady.push(levels(states, steadyStateMsd));
    if (trials > 1) bands.push(percent(runs.flatMap((it) => holds(it.bands.msd, it.predictedMsd))));
  }
  say(`${name}: band`, ...bands);
  say(`${name}: steady state`, ...steady);
}

/** The truth is the mean over all seeds of the exact curve, since each seed draws a problem. */
async function overSeeds(dimension) {
  const experiment = {
    ...problem(dimension, 0.02, 300),
    data: { kind: 'linear-model', dimension },
  };
  const { runs } = await simulate({ ...experiment, sweep: seeds(5 * SEEDS) });
  const truth = runs[0].iterations.map((_, i) => mean(runs.map((run) => run.predictedMsd[i])));
  const coverage = (size) => {
    const starts = Array.from({ length: Math.floor(runs.length / size) }, (_, i) => i * size);
    const means = starts.map((start) => compared(runs.slice(start, start + size))[0]);
    return percent(means.flatMap((run) => holds(run.bands.msd, truth)));
  };
  say(`dimension ${dimension}: over seeds`, ...TRIALS.slice(1).map(coverage));
}

/** These have no exact theory. All seeds share one problem, so the mean of all their trials stands for it. */
async function againstAllTrials(name, experiment, curveOf) {
  const curves = [];
  for (const trials of TRIALS.slice(1))
    curves.push((await simulate({ ...experiment, trials, sweep: seeds() })).runs.map(curveOf));
  const most = curves.at(-1);
  const truth = most[0].mean.map((_, i) => mean(most.map((curve) => curve.mean[i])));
  say(name, ...curves.map((all) => percent(all.flatMap((curve) => holds(curve, truth)))));
}

export async function coverage() {
  console.log(
    `Bands with 2, 5 and 20 trials or seeds, and steady states with 1 too; ${SEEDS} runs each`,
  );
  for (const [name, experiment] of Object.entries(PROBLEMS)) await againstTheory(name, experiment);
  for (const dimension of [2, 10]) await overSeeds(dimension);
  const evaluated = { ...problem(2, 0.05, 300), evaluate: { points: 20 } };
  for (const name of ['loss', 'suboptimality', 'gradientNorm'])
    await againstAllTrials(name, evaluated, (run) => run.curves[name]);
  const online = {
    ...problem(2, 0.05, 300, { name: 'saddle-point' }),
    proximity: { gamma: 0.01 },
    domain: { kind: 'ball', radius: 6 },
  };
  for (const name of ['regret', 'discrepancy'])
    await againstAllTrials(name, online, (run) => ({ mean: run[name], ...run.bands[name] }));
}
