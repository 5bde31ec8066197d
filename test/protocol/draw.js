// Draws the experiment that a seed stands for.
import seedrandom from 'seedrandom';
import { Catalogue } from '../../dist/core/catalogue.js';
import { InputError } from '../../dist/core/errors.js';
import { defineAlgorithm, defineTransform } from '../../dist/core/plugin.js';
import { planExperiment } from '../../dist/runner/plan.js';
import { NETWORKS } from '../schedules/helpers.js';
import { small } from '../support/experiments.js';

const plugged = (name, parts) =>
  defineAlgorithm({ name, description: name, exchanges: 1, init: () => ({}), ...parts });
const late = { network: 'balanced-on-average', accepts: { staleness: true } };

const algorithms = [
  plugged('skipping', {
    ...late,
    exchanges: 2,
    *iterate(agent) {
      agent.descend();
      const made = (agent.iteration * (Number(agent.name) + 2)) % 3;
      for (let i = 0; i < made; i++) (yield [agent.w]).mix(agent.w);
    },
  }),
  plugged('selective', {
    ...late,
    selective: true,
    *iterate(agent) {
      agent.descend();
      const to = (j, trial) => (agent.iteration + j + trial) % 3 > 0;
      (yield { fields: [agent.w], to }).mix(agent.w);
    },
  }),
  plugged('only-push', {
    ...late,
    network: 'any',
    pushes: true,
    *iterate(agent) {
      (yield [agent.w]).push(agent.w);
    },
  }),
];
const halve = defineTransform({
  name: 'halve',
  description: 'Halves each gradient.',
  gradient: (g) => g.forEach((x, i) => (g[i] = x / 2)),
});
export const catalogue = new Catalogue().add({ algorithms, transforms: [halve] });

export function diceOf(key) {
  const random = seedrandom.alea(key);
  return {
    /** Up to `most`. */
    number: (most) => most * random(),
    chance: (p) => random() < p,
    pick: (items) => items[Math.floor(random() * items.length)],
  };
}

function inputOf(seed, timing, { chance, pick }) {
  const maybe = (p, ...values) => (chance(p) ? pick(values) : undefined);
  const rounds = [
    { kind: 'uniform', max: 3 },
    { kind: 'constant', rounds: 2 },
  ];
  const compressors = [{ kind: 'sign' }, { kind: 'random-k', k: 1 }, { kind: 'quantize', bits: 4 }];
  const name = pick([...catalogue.algorithms.keys()]);
  const algorithm = {
    name,
    stepSize: 0.01,
    force: maybe(0.6, true),
    linkDelay: timing === 'neighbourTimeoutMs' ? maybe(0.25, ...rounds) : undefined,
    [timing]: {
      linkDelay: pick(rounds),
      maxStaleness: pick([1, 2, 5, 40]),
      neighbourTimeoutMs: pick([50, 200]),
    }[timing],
    feedbackDelay: maybe(0.15, ...rounds),
    compress: name === 'skipping' ? undefined : maybe(0.3, ...compressors),
    localSteps: maybe(0.25, 2, 3),
    momentum: maybe(0.15, 0.5),
    transforms: maybe(0.1, [{ name: 'halve' }]),
  };
  const topology = { kind: pick(['ring', 'path', 'star', 'complete']), agents: pick([2, 3, 4, 5]) };
  const fixed = { topology: { ...topology, directed: maybe(0.3, true) } };
  return small({
    seed,
    iterations: pick([6, 24, 24, 48, 48, 180]),
    trials: pick([1, 1, 2, 3]),
    start: 1,
    ...(chance(0.5) ? pick(NETWORKS).network : fixed),
    proximity: name === 'saddle-point' || chance(0.1) ? { gamma: 0.2 } : undefined,
    algorithms: [algorithm],
    network: {
      delay: maybe(0.4, { kind: 'exponential', meanMs: 3 }, { kind: 'constant', ms: 2 }),
      loss: maybe(0.2, 0.2),
      computeMs: maybe(0.4, 1, { default: 0, agents: { 1: 8 } }),
      partitions: maybe(0.2, [{ atMs: pick([0, 20, 90]), forMs: pick([30, 400]), agents: ['0'] }]),
    },
  });
}

/** It draws again for as long as the product refuses the combination. */
export async function drawPlan(seed, dice) {
  const timings = ['lock-step', 'linkDelay', 'maxStaleness', 'neighbourTimeoutMs'];
  const timing = dice.pick([...timings, 'lock-step', 'neighbourTimeoutMs']);
  for (let tries = 0; tries < 1000; tries++) {
    const input = JSON.parse(JSON.stringify(inputOf(seed, timing, dice)));
    try {
      const [plan] = (await planExperiment(input, catalogue, () => {})).runPlans;
      return { input, plan, timing };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  throw new Error(`every experiment with ${timing} was refused`);
}
