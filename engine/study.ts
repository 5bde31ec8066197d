/** All that can be known and checked about an experiment without its data. */
import { hasRegret } from '../core/agent/lateness.js';
import type { Breathe } from '../core/breathe.js';
import type { Catalogue } from '../core/catalogue.js';
import type { TablePlan } from '../core/data/table-types.js';
import { InputError } from '../core/errors.js';
import { checkDimension, generatedDimension } from '../core/experiment/check-data.js';
import { checkSize } from '../core/experiment/check-size.js';
import { parseExperiment } from '../core/experiment/parse.js';
import { checkResultSize } from '../core/experiment/result-size.js';
import { runsOf, type RunSpec } from '../core/experiment/sweep.js';
import { isLinearModel, type Experiment } from '../core/experiment/types.js';
import { isDrawn, weightedGraph } from '../core/graph/index.js';
import { Names } from '../core/graph/names.js';
import type { WeightedGraph } from '../core/graph/types.js';
import { Conditions } from '../core/network/conditions.js';
import { comparatorRefusal } from '../core/solvers/comparator.js';
import { counted } from '../core/text.js';
import { checkUnifiedForm, stepWarning } from '../core/theory/index.js';

export interface Subject extends RunSpec {
  graph: WeightedGraph;
  catalogue: Catalogue;
  warnings: string[];
  /** Its step is past the mean-square stable limit. */
  unstable?: boolean;
}

export interface Study {
  experiment: Experiment;
  catalogue: Catalogue;
  /** One for each run. */
  subjects: Subject[];
}

/** Gives the graph of the run at an index. */
export type GraphSource = (run: RunSpec, index: number) => Promise<WeightedGraph> | WeightedGraph;

function builtGraphs(breathe: Breathe): GraphSource {
  const graphs = new Map<string, WeightedGraph>();
  return async ({ experiment: { topology, weights, seed } }) => {
    const key = JSON.stringify([topology, weights, isDrawn(topology) && seed]);
    if (!graphs.has(key)) graphs.set(key, await weightedGraph(topology, weights, seed, breathe));
    return graphs.get(key)!;
  };
}

function checkNames({ experiment, algorithm, place, graph }: Subject): void {
  const names = new Names(graph);
  const { proximity, data } = experiment;
  proximity?.edges.forEach(({ between }, i) => names.edge(between, `proximity.edges.${i}.between`));
  for (const name of Object.keys(algorithm.feedbackDelay?.agents ?? {})) {
    names.agent(name, `algorithms.${place}.feedbackDelay.agents`);
  }
  const size = graph.agents.length;
  if (isLinearModel(data) && data.models && data.models.length !== size) {
    throw new InputError(
      `has ${counted(data.models.length, 'model')}, for ${counted(size, 'agent')}.`,
      'data.models',
    );
  }
}

/** The checks that need M, which a file gives only once it is read. */
export function checkWithDimension(
  { experiment, algorithm, catalogue, graph }: Subject,
  dimension: number,
) {
  checkSize(experiment, catalogue, dimension);
  checkDimension(experiment, dimension);
  const size = { agents: graph.agents.length, edges: graph.edges.length, dimension };
  const refusal = hasRegret(experiment, algorithm) && comparatorRefusal(size);
  if (refusal) throw new InputError(refusal, 'proximity');
}

async function checked(subject: Subject, breathe: Breathe): Promise<Subject> {
  const { experiment, catalogue, graph, place } = subject;
  checkNames(subject);
  const dimension = generatedDimension(experiment, catalogue);
  if (dimension) checkWithDimension(subject, dimension);
  await checkUnifiedForm(subject, breathe).catch((error) => {
    if (!(error instanceof InputError)) throw error;
    // The subject's experiment lists this algorithm alone.
    throw new InputError(
      error.detail,
      error.field?.replace(/^algorithms\.\d+/, `algorithms.${place}`),
    );
  });
  const stall = new Conditions(experiment.network, graph).stall();
  const tooLarge = await stepWarning(subject, breathe);
  const warnings = [
    tooLarge,
    stall && `The run fails if it lasts ${stall.atMs / 1000} s: ${stall.reason}.`,
  ];
  return {
    ...subject,
    warnings: warnings.filter((it) => it !== undefined),
    unstable: Boolean(tooLarge),
  };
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
  breathe: Breathe,
): Promise<Outline> {
  const experiment = parseExperiment(input, catalogue);
  const runs = await runsOf(experiment, catalogue, breathe);
  await checkResultSize(experiment, runs, catalogue, breathe);
  return { experiment, catalogue, runs };
}

export async function studyOf(
  { experiment, catalogue, runs }: Outline,
  breathe: Breathe,
  graphOf = builtGraphs(breathe),
): Promise<Study> {
  const subjects = [];
  for (const [index, run] of runs.entries()) {
    const graph = await graphOf(run, index);
    subjects.push(await checked({ ...run, graph, catalogue, warnings: [] }, breathe));
    await breathe();
  }
  await checkResultSize(experiment, subjects, catalogue, breathe);
  return { experiment, catalogue, subjects };
}

/** `checkRuns` may refuse the runs before any graph is built. */
export async function study(
  input: unknown,
  catalogue: Catalogue,
  breathe: Breathe,
  { graphOf, checkRuns }: { graphOf?: GraphSource; checkRuns?(runs: RunSpec[]): void } = {},
): Promise<Study> {
  const outline = await outlineOf(input, catalogue, breathe);
  checkRuns?.(outline.runs);
  return studyOf(outline, breathe, graphOf);
}

/** The size of the result, with the columns of the tables that have been read. */
export function checkWritable(
  { experiment, subjects, catalogue }: Study,
  tableOf: (index: number) => TablePlan | undefined,
  breathe: Breathe,
): Promise<void> {
  const runs = subjects.map((subject, i) => ({ ...subject, table: tableOf(i) }));
  return checkResultSize(experiment, runs, catalogue, breathe);
}

/** Each said once. */
export const warningsOf = ({ subjects }: Study) => [
  ...new Set(subjects.flatMap((it) => it.warnings)),
];

/** The parts of the catalogue that a run uses, named as in its digests. */
export const partsOf = ({ experiment: { cost, data }, algorithm }: RunSpec) => [
  `algorithm ${algorithm.name}`,
  `cost ${cost.kind}`,
  `source ${data.kind}`,
];

/** The digest of each plugged-in part that the experiment uses. */
export function pluginsOf({ subjects, catalogue }: Study): Record<string, string> {
  const used = subjects.flatMap(partsOf);
  return Object.fromEntries(
    Object.entries(catalogue.digests).filter(([part]) => used.includes(part)),
  );
}

export const usesPlugin = (subject: Subject) =>
  partsOf(subject).some((part) => part in subject.catalogue.digests);
