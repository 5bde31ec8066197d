/** Puts an experiment's runs together into its result and its replay record. */
import { expectedIterations } from '../core/experiment/length.js';
import type { WeightedGraph } from '../core/graph/types.js';
import { SAMPLES } from '../core/measurement/sampling.js';
import {
  RESULT_FORMAT_VERSION,
  type GraphSummary,
  type Result,
  type RunResult,
} from '../core/result.js';
import { fitGrowth } from '../core/statistics/growth.js';
import { counted } from '../core/text.js';
import { listOf } from '../core/vector.js';
import { VERSION } from '../system/package.js';
import { pluginsOf, type ExperimentPlan } from './plan.js';
import { withSettings } from './file-settings.js';
import type { Prepared } from './prepared.js';
import { REPLAY_FORMAT_VERSION, type ReplayRecord, type RunRecord } from './record.js';
import type { Run } from './run.js';
import { modelInFileUnits } from './table-model.js';

export function summaryOfGraph(graph: WeightedGraph): GraphSummary {
  const { agents, lambda2, lambdaMin, mixingRate, positions } = graph;
  const edges = (graph.arcs ?? graph.edges).map(([k, l]): [string, string] => [
    agents[k],
    agents[l],
  ]);
  return { agents, edges, directed: graph.arcs && true, lambda2, lambdaMin, mixingRate, positions };
}

/** On the graphs and the data, each said once. */
export function notesOf({ runPlans }: ExperimentPlan, prepared: Prepared[] = []): string[] {
  const noted = [...runPlans.map(({ graph }) => graph), ...prepared];
  const [{ samples }] = runPlans;
  const thinned =
    samples < SAMPLES &&
    runPlans.some(({ experiment }) => expectedIterations(experiment) > samples);
  const few = `With ${counted(runPlans.length, 'run')}, each curve has about ${samples} samples, so that the result fits into its files.`;
  return [...new Set(noted.flatMap(({ notes }) => notes)), ...(thinned ? [few] : [])];
}

const optimumOf = ({ optimum }: Prepared) => (optimum ? listOf(optimum) : null);

/** Adds the graph and w° that a sweep has made this run's own. */
export function withOwnProblem(
  result: RunResult,
  run: Pick<Run, 'plan' | 'prepared'>,
  experimentPlan: ExperimentPlan,
  first: Prepared,
): RunResult {
  const { graph } = run.plan;
  return {
    ...result,
    graph: graph === experimentPlan.runPlans[0].graph ? undefined : summaryOfGraph(graph),
    optimum: run.prepared === first ? undefined : optimumOf(run.prepared),
  };
}

export const environment = {
  peergrad: VERSION,
  node: process.versions.node,
  platform: process.platform,
  architecture: process.arch,
};

export function resultOf(
  experimentPlan: ExperimentPlan,
  engine: Result['engine'],
  prepared: Prepared[],
  runs: RunResult[],
): Result {
  const [{ setup, optimum }] = prepared;
  const growth = fitGrowth(runs);
  return {
    formatVersion: RESULT_FORMAT_VERSION,
    engine,
    environment,
    plugins: pluginsOf(experimentPlan),
    experiment: withSettings(experimentPlan.experiment, prepared),
    graph: summaryOfGraph(experimentPlan.runPlans[0].graph),
    optimum: optimumOf(prepared[0]),
    model: optimum && modelInFileUnits(setup, optimum, experimentPlan.runPlans[0].catalogue),
    notes: notesOf(experimentPlan, prepared),
    runs,
    growth: growth.length > 0 ? growth : undefined,
  };
}

export function replayRecordOf(
  id: string,
  experimentPlan: ExperimentPlan,
  prepared: Prepared[],
  runs: (RunRecord | null)[],
): ReplayRecord {
  const { experiment, runPlans } = experimentPlan;
  const plugins = pluginsOf(experimentPlan);
  return {
    formatVersion: REPLAY_FORMAT_VERSION,
    id,
    experiment: withSettings(experiment, prepared),
    plugins,
    graph: runPlans[0].graph,
    runs,
  };
}
