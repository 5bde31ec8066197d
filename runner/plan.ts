/** All that can be known and checked about an experiment without its data. */
import { hasRegret } from '../core/run-options.js';
import type { Catalogue } from '../core/catalogue.js';
import type { TablePlan } from '../core/data/table-types.js';
import { InputError } from '../core/errors.js';
import { generatedDimension } from '../core/experiment/check-data.js';
import { checkNetwork } from '../core/experiment/check-network.js';
import { checkPoints } from '../core/experiment/check-points.js';
import { checkSize } from '../core/experiment/check-size.js';
import { parseExperiment } from '../core/experiment/parse.js';
import { fieldOfAlgorithm } from '../core/experiment/paths.js';
import { checkResultSize } from '../core/experiment/result-size.js';
import { inSweep, runsOf, type RunSpec } from '../core/experiment/sweep.js';
import { isLinearModel, isPerAgent, isStream } from '../core/experiment/types.js';
import type { Experiment, LinearModelData } from '../core/experiment/types.js';
import { isDrawn, weightedGraph } from '../core/graph/index.js';
import { Names } from '../core/graph/names.js';
import type { WeightedGraph } from '../core/graph/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { Conditions } from '../core/network/conditions.js';
import { oneSidedZeros } from '../core/network/measured.js';
import { comparatorRefusal } from '../core/solvers/comparator.js';
import { counted } from '../core/text.js';
import { checkStep, checkUnifiedForm } from '../core/theory/index.js';
import { checkOptions } from '../core/experiment/check-options.js';
import { givenTransforms, resolvedTransforms } from '../core/transforms/active.js';

export interface Warning {
  /** A dotted path into the experiment. */
  field: string;
  text: string;
}

export interface RunPlan extends RunSpec {
  graph: WeightedGraph;
  catalogue: Catalogue;
  warnings: Warning[];
  /** Why the theory says nothing of its step. */
  unchecked?: Warning;
  /** Its step is past the mean-square stable limit. */
  unstable?: boolean;
}

export interface ExperimentPlan {
  experiment: Experiment;
  catalogue: Catalogue;
  /** One for each run. */
  runPlans: RunPlan[];
}

/** Gives the graph of the run at an index. */
export type GraphSource = (run: RunSpec, index: number) => Promise<WeightedGraph> | WeightedGraph;

function builtGraphs(maybeYield: MaybeYield): GraphSource {
  const graphs = new Map<string, WeightedGraph>();
  return async ({ experiment: { topology, weights, seed } }) => {
    const key = JSON.stringify([topology, weights, isDrawn(topology) && seed]);
    if (!graphs.has(key)) graphs.set(key, await weightedGraph(topology, weights, seed, maybeYield));
    return graphs.get(key)!;
  };
}

function checkNames({ experiment, algorithm, place, graph }: RunPlan): void {
  const names = new Names(graph);
  const { proximity, data, start } = experiment;
  proximity?.edges.forEach(({ between }, i) => names.edge(between, `proximity.edges.${i}.between`));
  for (const name of Object.keys(algorithm.feedbackDelay?.agents ?? {})) {
    names.agent(name, `algorithms.${place}.feedbackDelay.agents`);
  }
  const size = graph.agents.length;
  const { models, noiseVariance } = isLinearModel(data) ? data : ({} as Partial<LinearModelData>);
  for (const [field, noun, list] of [
    ['start', 'point', isPerAgent(start) && start],
    ['data.models', 'model', models],
    ['data.noiseVariance', 'variance', noiseVariance],
  ] as const) {
    if (Array.isArray(list) && list.length !== size)
      throw new InputError(
        `has ${counted(list.length, noun)}, for ${counted(size, 'agent')}.`,
        field,
      );
  }
}

/** The checks that need M, which a file gives only once it is read. */
export function checkWithDimension(plan: RunPlan, dimension: number, width = dimension) {
  const { experiment, algorithm, catalogue, graph } = plan;
  resolvedTransforms(plan, dimension);
  checkSize(experiment, catalogue, dimension, width);
  checkPoints(experiment, dimension);
  const size = { agents: graph.agents.length, edges: graph.edges.length, dimension };
  const refusal = hasRegret(experiment, algorithm, catalogue) && comparatorRefusal(size);
  if (refusal) throw new InputError(refusal, 'proximity');
}

async function checked(plan: RunPlan, maybeYield: MaybeYield): Promise<RunPlan> {
  const { experiment, catalogue, graph, place } = plan;
  checkNames(plan);
  const forced = checkOptions(plan);
  const misfit = checkNetwork(plan);
  const dimension = generatedDimension(experiment, catalogue);
  if (dimension) checkWithDimension(plan, dimension);
  await checkUnifiedForm(plan, maybeYield).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    // The run's experiment lists this algorithm alone.
    throw new InputError(
      error.detail,
      error.field?.replace(/^algorithms\.\d+/, `algorithms.${place}`),
    );
  });
  const conditions = new Conditions(experiment.network, graph);
  // With a timeout, the agents go on without a link that is cut.
  const stall = plan.algorithm.neighbourTimeoutMs ? undefined : conditions.stall();
  const { unstable, unchecked } = await checkStep(plan, maybeYield);
  const step = stepFieldOf(plan);
  const { delay } = experiment.network;
  const zeros = delay.kind === 'matrix' ? oneSidedZeros(delay).text : undefined;
  const about = (field: string, text?: string) => (text ? [{ field, text }] : []);
  return {
    ...plan,
    warnings: [
      ...forced,
      ...about(`algorithms.${place}.name`, misfit),
      ...about(step, unstable),
      ...about('network.delay.ms', zeros && `${zeros} Write null if it was not measured.`),
      ...about(
        'network',
        stall && `The run fails if it lasts ${stall.atMs / 1000} s: ${stall.reason}.`,
      ),
    ],
    unchecked: about(step, unchecked).at(0),
    unstable: Boolean(unstable),
  };
}

/** Where its step is written. */
function stepFieldOf({ parameters, algorithm, place }: RunPlan): string {
  const isStep = (path: string) =>
    /^stepSize\b/.test(fieldOfAlgorithm(path, algorithm.label) ?? '');
  const swept = Object.keys(parameters).find(isStep);
  return swept ? `sweep.${swept}` : `algorithms.${place}.stepSize`;
}

/** An experiment with its runs, before any graph is built. */
export interface Outline {
  experiment: Experiment;
  catalogue: Catalogue;
  runs: RunSpec[];
}

export async function outlineOf(
  input: unknown,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<Outline> {
  const experiment = parseExperiment(input, catalogue);
  const runs = await runsOf(experiment, catalogue, maybeYield);
  await checkResultSize(experiment, runs, catalogue, maybeYield);
  return { experiment, catalogue, runs };
}

export async function planOf(
  { experiment, catalogue, runs }: Outline,
  maybeYield: MaybeYield,
  graphOf = builtGraphs(maybeYield),
): Promise<ExperimentPlan> {
  const runPlans = [];
  for (const [index, run] of runs.entries()) {
    try {
      const graph = await graphOf(run, index);
      runPlans.push(await checked({ ...run, graph, catalogue, warnings: [] }, maybeYield));
    } catch (error) {
      throw inSweep(run, error);
    }
    await maybeYield();
  }
  await checkResultSize(experiment, runPlans, catalogue, maybeYield);
  return { experiment, catalogue, runPlans };
}

/** `checkRuns` may refuse the runs before any graph is built. */
export async function planExperiment(
  input: unknown,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
  { graphOf, checkRuns }: { graphOf?: GraphSource; checkRuns?(runs: RunSpec[]): void } = {},
): Promise<ExperimentPlan> {
  const outline = await outlineOf(input, catalogue, maybeYield);
  checkRuns?.(outline.runs);
  return planOf(outline, maybeYield, graphOf);
}

/** The size of the result, with the columns of the tables that have been read. */
export function checkWritable(
  { experiment, runPlans, catalogue }: ExperimentPlan,
  tableOf: (index: number) => TablePlan | undefined,
  maybeYield: MaybeYield,
): Promise<void> {
  const runs = runPlans.map((plan, i) => ({ ...plan, table: tableOf(i) }));
  return checkResultSize(experiment, runs, catalogue, maybeYield);
}

/** Adds what reading its graph, position, weight and delay files found. */
export function withNotes(experimentPlan: ExperimentPlan, notes: string[]): ExperimentPlan {
  experimentPlan.runPlans[0].graph.notes.unshift(...notes);
  return experimentPlan;
}

/** Each said once. */
export const warningsOf = ({ runPlans }: ExperimentPlan) => [
  ...new Set(runPlans.flatMap((it) => it.warnings.map(({ text }) => text))),
];

/** The parts of the catalogue that a run uses, named as in its digests. */
export const partsOf = ({ experiment: { cost, data }, algorithm, catalogue }: RunPlan) => [
  `algorithm ${algorithm.name}`,
  `cost ${cost.kind}`,
  `source ${data.kind}`,
  ...givenTransforms(algorithm, catalogue).flatMap(({ transform, parameters }) => [
    `transform ${transform.name}`,
    ...(transform.parts?.(parameters) ?? []),
  ]),
  ...[...catalogue.metrics.keys()].map((name) => `metric ${name}`),
];

/** The digest of each plugged-in part that the experiment uses. */
export function pluginsOf({ runPlans, catalogue }: ExperimentPlan): Record<string, string> {
  const used = runPlans.flatMap(partsOf);
  return Object.fromEntries(
    Object.entries(catalogue.digests).filter(([part]) => used.includes(part)),
  );
}

export const usesPlugin = (plan: RunPlan) =>
  partsOf(plan).some((part) => part in plan.catalogue.digests);

export const readsStdin = ({ runPlans }: ExperimentPlan) =>
  runPlans.some(({ experiment: { data } }) => isStream(data) && data.path === '-');
