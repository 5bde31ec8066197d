/** The one check of whether a run's options go with its algorithm, its network and each other. */
import { nonSmoothTerm } from '../data/problem.js';
import { InputError } from '../errors.js';
import { traitsOf } from '../objectives/traits.js';
import type { Algorithm, TransformNeed } from '../plugin.js';
import { isLinked, isOnline, largestAge, type RunInput } from '../run-options.js';
import { scheduleIn } from '../schedule/phases.js';
import { givenTransforms } from '../transforms/active.js';
import { driftOf, isFile } from './types.js';

type Need =
  | TransformNeed
  | 'staleness'
  | 'absence'
  | 'asynchrony'
  | 'no rounds'
  | 'seeded ages'
  | 'no regret'
  | 'messages';

interface Requirement {
  /** How a run falls short, as the end of a sentence that starts with "needs". */
  lack(run: RunInput, algorithm: Algorithm): string | false | undefined;
  /** Such a run is still well defined, so `force` lets it go ahead. */
  forcible?: true;
}

export const REQUIREMENTS: Record<Need, Requirement> = {
  links: {
    lack: (_, { name, hub }) => hub && `the graph's links, and ${name} runs outside the graph`,
  },
  mixing: {
    lack: ({ experiment, algorithm, catalogue }, { name, accepts }) =>
      isLinked(experiment, algorithm, catalogue) &&
      accepts?.compression === false &&
      `an algorithm that only mixes or pushes its messages, such as diffusion or aug-dgm, and ${name} does more`,
  },
  'known arrivals': {
    lack({ experiment, algorithm, catalogue }) {
      const late = isLinked(experiment, algorithm, catalogue) && largestAge(algorithm) > 0;
      const others = isLinked(experiment, algorithm, catalogue) ? ['asynchronous'] : [];
      const option = [
        ...(late ? ['linkDelay', 'maxStaleness'] : others),
        'neighbourTimeoutMs',
      ].find((key) => algorithm[key]);
      return option
        ? `both ends of a link to know which messages are used, so it does not go with ${option}`
        : undefined;
    },
  },
  'steady copies': {
    lack: ({ experiment }, { name, accepts }) =>
      accepts?.compression === 'fixed-links' &&
      scheduleIn(experiment) &&
      `links that do not change, since ${name} otherwise stalls short of w°`,
    forcible: true,
  },
  smooth: {
    lack({ experiment, catalogue }) {
      const term = nonSmoothTerm(experiment.cost, catalogue);
      return (
        term &&
        `a cost with no ${term}: it changes the steps of the loss alone, so the run would end at another point than w°`
      );
    },
    forcible: true,
  },
  table: {
    lack: ({ experiment: { data } }) =>
      !isFile(data) && `a file, whose rows come again, and not ${data.kind} data`,
  },
  'row gradients': {
    lack({ experiment, catalogue }) {
      const cost = catalogue.cost(experiment.cost.kind);
      return (
        !traitsOf(cost).rowGradients &&
        `each row's gradient. If the loss of ${cost.name} is a mean of one term for each row, declare rowGradients: true in it`
      );
    },
  },
  staleness: {
    lack: (_, { name, accepts, waitsBecause = 'it does not accept staleness' }) =>
      !accepts?.staleness &&
      `another algorithm, since ${name} cannot use stale messages: ${waitsBecause}`,
    forcible: true,
  },
  absence: {
    lack({ catalogue }, { accepts }) {
      const able = [...catalogue.algorithms.values()].filter((it) => it.accepts?.absence);
      const names = able.map((it) => it.name).join(', ');
      return !accepts?.absence && `an algorithm that can do without a neighbour: ${names}`;
    },
    forcible: true,
  },
  asynchrony: {
    lack({ catalogue }, { name, accepts }) {
      const able = [...catalogue.algorithms.values()].filter((it) => it.accepts?.asynchrony);
      const names = able.map((it) => it.name).join(', ');
      return (
        !(accepts?.asynchrony ?? catalogue.isPlugged('algorithm', name)) &&
        `an algorithm that can do without common rounds, which ${name} cannot: ${names}`
      );
    },
    forcible: true,
  },
  'no rounds': {
    lack({ experiment, algorithm }) {
      if (driftOf(experiment.data) > 0)
        return 'to go without drift, which moves w° once in each round that all agents have in common';
      const counting = scheduleIn(experiment)
        ? 'a schedule'
        : ['linkDelay', 'maxStaleness'].find((key) => algorithm[key]);
      return (
        counting &&
        `to go without ${counting}, which counts rounds that all agents have in common. network.delay, loss and partitions act by the clock`
      );
    },
  },
  'seeded ages': {
    lack: ({ algorithm }) =>
      algorithm.maxStaleness > 0 &&
      'lock-step or linkDelay, since the ages that a replay of maxStaleness needs are lost with a killed node',
  },
  'no regret': {
    lack: ({ experiment, algorithm, catalogue }) =>
      isOnline(experiment, algorithm, catalogue) &&
      "to go without regret, which sums every agent's loss in every round",
    forcible: true,
  },
  messages: {
    lack: ({ experiment, algorithm, catalogue }, { name }) =>
      !isLinked(experiment, algorithm, catalogue) && `links, and ${name} sends nothing`,
  },
};

/** The options that decide which messages are used, and what each needs. */
export const DELIVERY_NEEDS = {
  maxStaleness: ['links', 'staleness'],
  linkDelay: ['links', 'staleness'],
  asynchronous: ['links', 'no rounds', 'no regret', 'asynchrony'],
  neighbourTimeoutMs: ['links', 'messages', 'seeded ages', 'no regret', 'absence'],
} satisfies Record<string, Need[]>;

/** Throws an InputError for what does not go together. Gives a warning for each need that is forced. */
export function checkOptions(run: RunInput & { place: number }): { field: string; text: string }[] {
  const { algorithm: spec, place, catalogue } = run;
  const algorithm = catalogue.algorithm(spec.name);
  const options: { key: string; needs: Need[] }[] = [
    ...givenTransforms(spec, catalogue).map(({ key, transform: { needs = [] } }) => ({
      key,
      needs,
    })),
    ...Object.entries(DELIVERY_NEEDS).flatMap(([key, needs]) => (spec[key] ? { key, needs } : [])),
  ];
  const unmet = options.flatMap(({ key, needs }) =>
    needs.flatMap((need) => {
      const { lack, forcible } = REQUIREMENTS[need];
      const text = lack(run, algorithm);
      return text ? { key, field: `algorithms.${place}.${key}`, text, forcible } : [];
    }),
  );
  // Advice to force a run must not lead to another refusal.
  const fatal = unmet.find(({ forcible }) => !forcible);
  if (fatal) throw new InputError(`needs ${fatal.text}.`, fatal.field);
  return unmet.map(({ key, field, text }) => {
    if (!spec.force)
      throw new InputError(`needs ${text}. Set force: true to run it anyway.`, field);
    return { field, text: `It is forced to run, though ${key} needs ${text}.` };
  });
}
