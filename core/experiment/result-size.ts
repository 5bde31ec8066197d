/** How large a result's files can become, known before anything runs. */
import { exchangesOf, hasRegret } from '../run-options.js';
import type { Catalogue } from '../catalogue.js';
import { costOf, shapeOf } from '../data/problem.js';
import type { TablePlan } from '../data/table-types.js';
import { isDrawn, topologySize } from '../graph/index.js';
import type { Graph } from '../graph/types.js';
import type { MaybeYield } from '../maybe-yield.js';
import {
  CLOSING_POINTS,
  openIterations,
  PATH_POINTS,
  sampledIterations,
  sampledTimes,
} from '../measurement/sampling.js';
import { isModel } from '../objectives/traits.js';
import { lacking, pointsOf } from './check-curves.js';
import { generatedDimension } from './check-data.js';
import { expectedIterations } from './length.js';
import { LIMITS, within } from '../limits.js';
import type { RunSpec } from './sweep.js';

/** A double with its comma, at its longest. */
const NUMBER = 25;
/** A run's lists with a value for each sample, and those that regret and `maxStaleness` add. */
const LISTS = { usual: 13, regret: 6, standing: 6 };
/** An entry's keys and numbers, without its names. */
const ENTRY = { agent: 150, node: 250, link: 180, coefficient: 45, count: 9 };

/** A run, with its graph and its table's columns as soon as those are known. */
export interface Sized extends RunSpec {
  graph?: Graph;
  table?: TablePlan;
}

const lengthOf = (value: unknown) => JSON.stringify(value).length;

function graphSize({ experiment, graph }: Sized) {
  if (!graph) return { ...topologySize(experiment.topology), name: 0, ends: 0 };
  const names = graph.agents.map(lengthOf);
  return {
    agents: names.length,
    edges: graph.edges.length,
    name: lengthOf(graph.agents) / names.length,
    ends: graph.edges.reduce((sum, [k, l]) => sum + names[k] + names[l], 0),
  };
}

function samplesOf({ experiment: { seconds }, algorithm, samples }: RunSpec, iterations: number) {
  if (algorithm.asynchronous) return sampledTimes(seconds, samples);
  return (seconds ? openIterations : sampledIterations)(iterations, samples);
}

/** What one run adds to each of the largest files. The `first` brings what the others may share. */
function sizesOf(run: Sized, first: boolean, catalogue: Catalogue) {
  const { experiment, algorithm, parameters, table } = run;
  const { agents, edges, name, ends } = graphSize(run);
  const own = (fields: RegExp) =>
    Number(first || Object.keys(parameters).some((it) => fields.test(it)));
  const ownGraph = own(
    isDrawn(experiment.topology) ? /^(topology|weights|seed)/ : /^(topology|weights)/,
  );
  const ownOptimum = own(/^(topology|seed|cost|data|optimum)/);
  const dimension = table
    ? shapeOf({ ...experiment, table }, catalogue).dimension
    : generatedDimension(experiment, catalogue);
  const vector = NUMBER * (dimension ?? 1);
  const cost = costOf(experiment, catalogue);
  const terms = ((!isModel(cost) || cost.linear) && table?.coordinates) || [];
  const classes = table?.classes ?? (table?.labels ? ['', ''] : []);
  const predictions = table?.classes?.length ?? 1;
  const model =
    (first ? 2 : 1) * predictions * (lengthOf(terms) + ENTRY.coefficient * terms.length);
  const iterations = expectedIterations(experiment);
  const samples = samplesOf(run, iterations).length;
  const lists =
    LISTS.usual +
    (algorithm.maxStaleness && LISTS.standing) +
    (hasRegret(experiment, algorithm, catalogue) ? LISTS.regret : 0);
  const lacks = lacking(experiment, catalogue);
  const metrics = [...catalogue.metrics.values()].filter(
    ({ field, needs = [] }) => !field && !needs.some((need) => lacks[need]),
  );
  const points = pointsOf(experiment, catalogue);
  const evaluated = Math.min(samples, points && points + CLOSING_POINTS);
  const curvePoints = metrics.reduce((sum, it) => sum + (it.evaluate ? evaluated : samples), 0);
  const viewed = cost.localizes ? agents : 0;
  const exchanges = exchangesOf(experiment, algorithm, catalogue);
  const links = exchanges > 0 ? 2 * (ENTRY.link * edges + ends) : 0;
  const { changes = [], ...network } = experiment.network;
  const events =
    changes.length &&
    changes.length * (400 + lengthOf(network) + Math.max(...changes.map(lengthOf)));
  // Deflated, an age takes at most about twice its bits.
  const age = algorithm.maxStaleness && 0.1 + Math.log2(algorithm.maxStaleness + 1) / 4;
  const key = 5 + lengthOf([algorithm.label, algorithm.name, Object.values(parameters)]);
  return {
    'result.json':
      lengthOf(parameters) +
      NUMBER * (lists * samples + (algorithm.maxStaleness ? 8 : 4) * curvePoints) +
      vector * (agents * (hasRegret(experiment, algorithm, catalogue) ? 2 : 1) + ownOptimum) +
      agents * (ENTRY.agent + name + ENTRY.count * classes.length) +
      lengthOf(classes) +
      Math.min(agents, LIMITS.nodes) * ENTRY.node +
      ownGraph * (agents * (name + 2 * NUMBER) + 4 * edges + ends) +
      viewed * (samples + PATH_POINTS) * 2 * NUMBER +
      links +
      model +
      events,
    'replay.json':
      vector +
      agents * 2 * NUMBER +
      ownGraph * (agents * (name + 3 * NUMBER) + edges * 3 * NUMBER) +
      2 * edges * exchanges * iterations * age,
    // A row of a CSV file repeats the run's label and swept values.
    'msd.csv': samples * (key + NUMBER * lists),
    'curves.csv': curvePoints * (key + 8 * NUMBER),
    'agents.csv': agents * (key + name + ENTRY.agent),
    'classes.csv': agents * (lengthOf(classes) + classes.length * (key + name + ENTRY.count)),
    'links.csv': links && links + 2 * edges * key,
    'estimates.csv': viewed * Math.max(samples, PATH_POINTS) * (key + name + 10 + 2 * NUMBER),
    'model.csv': model + terms.length * (predictions * key + lengthOf(classes)),
  };
}

/** `experiment` is the whole, which each JSON file holds once. */
export async function checkResultSize(
  experiment: object,
  runs: Sized[],
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<void> {
  const totals = new Map<string, number>();
  for (const [i, run] of runs.entries()) {
    for (const [file, size] of Object.entries(sizesOf(run, i === 0, catalogue)))
      totals.set(
        file,
        (totals.get(file) ?? (file.endsWith('.json') ? lengthOf(experiment) : 0)) + size,
      );
    await maybeYield();
  }
  const field = 'sweep' in experiment ? 'sweep' : runs.length > 1 ? 'algorithms' : 'topology';
  for (const [file, size] of totals) {
    const what = `the result is too large to write: the size in bytes that ${file} could reach`;
    within(size, LIMITS.file, what, field);
  }
}
