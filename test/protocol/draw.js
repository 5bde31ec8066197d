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
/** Each agent passes a number to every neighbour that has answered its last, and adds what comes. */
const calling = plugged('calling', {
  accepts: { asynchrony: true, absence: true },
  init: (agent) => ({ open: new Float64Array(agent.neighbours.length) }),
  *iterate(agent, { open }) {
    agent.descend();
    open.forEach((isOpen, j) => (open[j] = isOpen || agent.send(j, 'call', agent.w)));
    (yield [agent.w]).mix(agent.w);
  },
  on: {
    call: (agent, _, j, v) => agent.send(j, 'reply', v),
    reply(agent, { open }, j, v) {
      if (!open[j]) throw new Error('a reply came to no call');
      open[j] = 0;
      v.forEach((x, i) => (agent.w[i] += 0.01 * x));
    },
  },
  onLost: (_, { open }, j) => (open[j] = 0),
});
const halve = defineTransform({
  name: 'halve',
  description: 'Halves each gradient.',
  gradient: (g) => g.forEach((x, i) => (g[i] = x / 2)),
});
export const catalogue = new Catalogue().add({
  algorithms: [...algorithms, calling],
  transforms: [halve],
});

export function diceOf(key) {
  const random = seedrandom.alea(key);
  return {
    /** Up to `most`. */
    number: (most) => most * random(),
    chance: (p) => random() < p,
    pick: (items) => items[Math.floor(random() * items.length)],
  };
}

function inputOf(seed, timing, timed, { chance, pick }) {
  const maybe = (p, ...values) => (chance(p) ? pick(values) : undefined);
  const rounds = [
    { kind: 'uniform', max: 3 },
    { kind: 'constant', rounds: 2 },
  ];
  const compressors = [{ kind: 'sign' }, { kind: 'random-k', k: 1 }, { kind: 'quantize', bits: 4 }];
  const byClock = timing === 'asynchronous';
  const names = [...catalogue.algorithms.values()].flatMap(({ name, on }) =>
    on ? Array(byClock ? 4 : 0).fill(name) : name,
  );
  const name = pick(names);
  const algorithm = {
    name,
    stepSize: 0.01,
    force: maybe(0.6, true),
    linkDelay: timing === 'neighbourTimeoutMs' ? maybe(0.25, ...rounds) : undefined,
    [timing]: {
      linkDelay: pick(rounds),
      maxStaleness: pick([1, 2, 5, 40]),
      neighbourTimeoutMs: pick([50, 200]),
      asynchronous: true,
    }[timing],
    ...(byClock && { neighbourTimeoutMs: maybe(0.5, 50, 200) }),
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
      ...(timed && {
        computeMs: pick([4, { kind: 'exponential', meanMs: 5 }, { default: 3, agents: { 1: 40 } }]),
        bandwidthMbps: maybe(0.2, 0.05),
      }),
    },
    ...(timed && { seconds: pick([0.5, 1.5]), iterations: maybe(0.2, 100) }),
  });
}

/** It draws again for as long as the product refuses the combination. */
export async function drawPlan(seed, dice) {
  const timings = ['lock-step', 'linkDelay', 'maxStaleness', 'neighbourTimeoutMs'];
  // The clock ends every third run.
  const timed = seed % 3 === 0;
  const more = timed ? Array(6).fill('asynchronous') : ['lock-step', 'neighbourTimeoutMs'];
  const timing = dice.pick([...timings, ...more]);
  for (let tries = 0; tries < 1000; tries++) {
    const input = JSON.parse(JSON.stringify(inputOf(seed, timing, timed, dice)));
    try {
      const [plan] = (await planExperiment(input, catalogue, () => {})).runPlans;
      plan.samples = timed ? 40 : plan.samples;
      return { input, plan, timing };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  throw new Error(`every experiment with ${timing} was refused`);
}
