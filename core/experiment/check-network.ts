/** Whether an algorithm and its options go with the topology and the schedule. */
import { exchangesOf, hasRegret, isLinked, optionsOf } from '../agent/lateness.js';
import { largestAge, largestLag } from '../agent/lateness.js';
import type { Catalogue } from '../catalogue.js';
import { InputError } from '../errors.js';
import type { NetworkNeed } from '../plugin.js';
import { shortfall } from '../schedule/fit.js';
import { phasesOf, scheduleIn, type Phase } from '../schedule/phases.js';
import type { RunSpec } from './sweep.js';
import { isStream } from './types.js';

type Checked = RunSpec & { graph: Phase; catalogue: Catalogue };

const NEEDS: Record<Exclude<NetworkNeed, 'any'>, string> = {
  'balanced-on-average': 'weights whose columns sum to 1 too, at least on average',
  balanced: 'weights whose columns sum to 1 too, in every iteration',
  undirected: 'the same undirected graph in every iteration',
};

/** What `force` cannot change, since it has no meaning. */
function checkOptions(
  { experiment, algorithm, place, graph, catalogue }: Checked,
  linked: boolean,
) {
  const refusal = (key: string, detail: string) =>
    new InputError(detail, `algorithms.${place}.${key}`);
  const schedule = scheduleIn(experiment);
  const changing = schedule ? 'a schedule' : graph.arcs && 'a directed graph';
  const stale = largestAge(algorithm) > 0 && (algorithm.linkDelay ? 'linkDelay' : 'maxStaleness');
  if (stale && changing && linked)
    throw refusal(stale, `stale messages need one undirected graph, not ${changing}.`);
  const late = largestLag(algorithm) > 0 || hasRegret(experiment, algorithm);
  if (late && schedule?.kind === 'random-agents')
    throw refusal(
      'name',
      'regret and feedbackDelay need a loss in every round, so no agent can sleep.',
    );

  if (!optionsOf(algorithm, catalogue).neighbourTimeoutMs) return;
  const able = [...catalogue.algorithms.values()].filter((it) => it.accepts?.absence);
  const needs =
    (!able.some(({ name }) => name === algorithm.name) &&
      `an algorithm that can do without a neighbour: ${able.map(({ name }) => name).join(', ')}`) ||
    (exchangesOf(experiment, algorithm, catalogue) !== 1 && 'one exchange in each iteration') ||
    (stale && `lock-step, not ${stale}`) ||
    (late && 'an algorithm that is not online') ||
    (changing && `one undirected graph, not ${changing}`) ||
    (isStream(experiment.data) && 'data that has every round at hand, not a live stream');
  if (needs) throw refusal('neighbourTimeoutMs', `needs ${needs}.`);
}

/** Throws an InputError on a mismatch. Gives a warning where it is forced, or cannot be checked. */
export function checkNetwork(run: Checked): string | undefined {
  const { experiment, algorithm, place, graph, catalogue } = run;
  const { name } = algorithm;
  const { network: need } = catalogue.algorithm(name);
  const schedule = scheduleIn(experiment);
  const phases = phasesOf(experiment, graph);
  const linked = isLinked(experiment, algorithm, catalogue);
  checkOptions(run, linked);
  if (!linked || need === 'any') return undefined;
  const fault = shortfall(need ?? 'undirected', phases, schedule);
  if (!fault) return undefined;
  if (!need)
    return `${name} does not declare the network that it needs, so its fit is not checked.`;
  const reason = `${name} needs ${NEEDS[need]}, but ${fault}`;
  if (optionsOf(algorithm, catalogue).force)
    return `It is forced to run, and may settle at a wrong point or blow up: ${reason}.`;
  const remedy = hasRegret(experiment, algorithm)
    ? 'No online algorithm fits this network: leave out proximity and use push-pull'
    : 'Use push-pull, which fits any network';
  throw new InputError(
    `${reason}. ${remedy}, or set force: true to run it anyway.`,
    `algorithms.${place}.name`,
  );
}
