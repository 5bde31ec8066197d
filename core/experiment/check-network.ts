/** Whether an algorithm fits the topology, the schedule and its local steps. */
import { hasRegret, isLinked, type RunInput } from '../run-options.js';
import { InputError } from '../errors.js';
import type { NetworkNeed } from '../plugin.js';
import { shortfall } from '../schedule/fit.js';
import { phasesOf, scheduleIn } from '../schedule/phases.js';
import { roundLengthOf } from '../transforms/active.js';

const NEEDS: Record<Exclude<NetworkNeed, 'any'>, string> = {
  'balanced-on-average': 'weights whose columns sum to 1 too, at least on average',
  balanced: 'weights whose columns sum to 1 too, in every iteration',
  undirected: 'the same undirected graph in every iteration',
};

/** Throws an InputError on a mismatch. Gives a warning where it is forced. */
export function checkNetwork(run: RunInput & { place: number }): string | undefined {
  const { experiment, algorithm, place, graph, catalogue } = run;
  const { name } = algorithm;
  const { network } = catalogue.algorithm(name);
  const need = network ?? 'undirected';
  const schedule = scheduleIn(experiment);
  const phases = phasesOf(experiment, graph);
  if (!isLinked(experiment, algorithm, catalogue) || need === 'any') return undefined;
  const fault =
    shortfall(need, phases, schedule, experiment.topology.kind) ??
    (roundLengthOf(run) > 1 &&
      need === 'undirected' &&
      !algorithm.asynchronous &&
      'localSteps leaves iterations with no links');
  if (!fault) return undefined;
  const needs = network ? 'needs' : 'declares no network, so it is taken to need';
  const reason = `${needs} ${NEEDS[need]}, but ${fault}`;
  const online = hasRegret(experiment, algorithm, catalogue);
  const partial = online ? ' Its discrepancy leaves out the rounds in which a link is absent.' : '';
  if (algorithm.force)
    return `${name} is forced to run, and may settle at a wrong point or blow up: it ${reason}.${partial}`;
  const remedy = !network
    ? "Declare what it needs, as in network: 'balanced'"
    : online
      ? 'No online algorithm fits this network: leave out proximity and use push-pull'
      : experiment.cost.l1
        ? 'With l1, diffusion and dgd take links that change if their weights are balanced: use those'
        : 'Use push-pull, which fits any network';
  throw new InputError(
    `${name} ${reason}. ${remedy}, or set force: true to run it anyway.`,
    `algorithms.${place}.name`,
  );
}
