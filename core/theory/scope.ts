import { domainOf, isLinked, type RunInput } from '../run-options.js';
import { costOf, nonSmoothTerm } from '../data/problem.js';
import { isFile, isLinearModel, isPerAgent, isStream, valuesOf } from '../experiment/types.js';
import type { Experiment, RoundsDelay } from '../experiment/types.js';
import { scheduleIn } from '../schedule/phases.js';
import { counted } from '../text.js';
import { activeTransforms } from '../transforms/active.js';
import { brokenAtConsensus } from './polynomial.js';

export type TheoryInput = RunInput;

/** A step of the recursion costs K³. */
const AGENTS = 100;
/** The local models are held all at once. */
const MODEL_ENTRIES = 5_000_000;

export const formOf = ({ algorithm, catalogue }: TheoryInput) =>
  catalogue.algorithm(algorithm.name).unified?.(valuesOf(algorithm));

export const startsApart = ({ start }: Experiment) =>
  start === 'local' ||
  (isPerAgent(start) && start.some((it) => it.some((x, i) => x !== start[0][i])));

const late = (delay?: RoundsDelay) =>
  delay !== undefined && (delay.kind === 'constant' ? delay.rounds : delay.max) > 0;

/** Whether it mixes with other weights than those of one undirected graph. */
export const mixesUnevenly = ({ experiment, algorithm, catalogue, graph }: TheoryInput) =>
  isLinked(experiment, algorithm, catalogue) &&
  graph.agents.length > 1 &&
  (scheduleIn(experiment) ?? graph.arcs) !== undefined;

function networkNeeded(input: TheoryInput): string | undefined {
  const { name } = input.algorithm;
  const schedule = scheduleIn(input.experiment);
  if (schedule?.kind === 'random-agents' && !input.catalogue.algorithm(name).hub)
    return 'agents that never sleep';
  if (!mixesUnevenly(input)) return undefined;
  if (name !== 'diffusion') return 'one undirected graph, for any algorithm but diffusion';
  if (schedule?.kind === 'drops' && schedule.meanLength) return 'drops with no bursts';
  return schedule && !['random-links', 'drops', 'gossip'].includes(schedule.kind)
    ? `the schedule random-links, drops or gossip, not ${schedule.kind}`
    : undefined;
}

/** What a run lacks for its unified form to describe it. `network` is what its network lacks. */
function formNeeded(input: TheoryInput, network: string | undefined): string | undefined {
  const { experiment, algorithm, catalogue } = input;
  const { stepSize, feedbackDelay } = algorithm;
  if (algorithm.asynchronous) return 'lock-step, not agents that run by the clock';
  const term = nonSmoothTerm(experiment.cost, catalogue);
  if (term) return `a cost with no ${term}`;
  const form = formOf(input);
  if (!form) return `a unified form, and ${algorithm.name} has none`;
  const [{ transform } = {}] = activeTransforms(input);
  if (transform) return transform.theoryNeeds ?? `a run without the transform ${transform.name}`;
  if (network) return network;
  const broken = brokenAtConsensus(form);
  if (broken) return `a unified form with ${broken.condition}`;
  if (startsApart(experiment) && !form.fromAnyStart)
    return `one start for all agents, since ${algorithm.name} otherwise differs from its unified form`;
  if (algorithm.maxStaleness > 0 || late(algorithm.linkDelay))
    return 'lock-step, not stale messages';
  if ([feedbackDelay, ...Object.values(feedbackDelay?.agents ?? {})].some(late))
    return 'feedback with no delay';
  if (domainOf(experiment, algorithm, catalogue))
    return 'iterates that are not projected on a domain';
  const decays = typeof stepSize !== 'number' && stepSize.kind === 'decaying';
  return decays ? 'a constant step, not a decaying one' : undefined;
}

/** Why the exact recursion does not describe this run, if it does not. */
export function whyNoPrediction(input: TheoryInput): string | undefined {
  const { experiment, graph, catalogue } = input;
  const { data, cost } = experiment;
  const needs = (what: string) => `the exact recursion needs ${what}`;
  if (!isLinearModel(data)) {
    const source = isFile(data) ? 'a file' : isStream(data) ? 'a stream' : data.kind;
    return needs(`linear-model data, not ${source}`);
  }
  if (!costOf(experiment, catalogue).squaredError)
    return needs(`the least-squares cost, not ${cost.kind}`);
  if (experiment.optimum === 'never') return needs('a w°, and optimum is never');
  if (cost.l2 > 0) return needs('a cost with no l2');
  const lack = formNeeded(input, networkNeeded(input));
  if (lack) return needs(lack);
  const agents = graph.agents.length;
  if (agents > AGENTS) return `the prediction is left out past ${counted(AGENTS, 'agent')}`;
  if (agents * data.dimension > MODEL_ENTRIES) {
    return `the prediction is left out past ${counted(MODEL_ENTRIES, 'unknown')} (agents × dimension)`;
  }
  return undefined;
}

/** The same for the approximate steady state of a run on a file, as far as that is known without the file. */
export function whyNoApproximation(input: TheoryInput): string | undefined {
  const { experiment, algorithm, catalogue, graph } = input;
  const { data, batch, optimum } = experiment;
  const { hub } = catalogue.algorithm(algorithm.name);
  const cost = catalogue.cost(experiment.cost.kind);
  const drawn = batch !== 'full';
  const alone = !hub && !isLinked(experiment, algorithm, catalogue) && graph.agents.length > 1;
  const sleeps = scheduleIn(experiment)?.kind === 'random-agents' && !hub;
  const lack =
    ((optimum === 'never' || cost.convex === false) && 'a w°, and there is none') ||
    formNeeded(input, mixesUnevenly(input) || sleeps ? 'one undirected graph' : undefined) ||
    (algorithm.stepSize === 0 && 'a step above 0') ||
    (drawn && isFile(data) && data.order === 'file' && 'rows that are drawn at random') ||
    // Only a quadratic is the same far from w° as it is there.
    (alone && !cost.quadratic && 'agents that stay near w°, and those that learn alone do not');
  if (lack) return `it needs ${lack}`;
  return graph.agents.length > AGENTS
    ? `it is too large to compute past ${counted(AGENTS, 'agent')}`
    : undefined;
}
