// Transforms with each kind of hook, and algorithms that send only now and then.
import { addScaled, defineAlgorithm, defineTransform } from 'peergrad/plugin';

const transform = (name, hooks) => defineTransform({ name, description: '', ...hooks });

const transforms = [
  transform('heavy', {
    init: (agent) => ({ v: agent.vector() }),
    gradient(g, _, { v }) {
      for (let i = 0; i < g.length; i++) g[i] = v[i] = 0.5 * v[i] + g[i];
    },
  }),
  transform('rounded', { send: (v) => v.forEach((x, i) => (v[i] = Math.round(64 * x) / 64)) }),
  transform('lazy', {
    combine: (out, _agent, _state, _parameters, { own }) =>
      out.forEach((x, i) => (out[i] = (x + own[i]) / 2)),
  }),
  transform('by-name', {
    gradient: (g, { name }) => g.forEach((x, i) => (g[i] = x * (1 + Number(name)))),
  }),
  transform('broken', { gradient: (g) => g.missing() }),
];

/** ProxSkip, whose `coins` are the trials in which an iteration ends a round. */
const proxSkip = (name, selective, coins) =>
  defineAlgorithm({
    name,
    description: '',
    exchanges: 1,
    selective,
    parameters: { p: { type: 'number', default: 0.2, description: '' } },
    init: (agent) => ({ y: agent.vector(), mixed: agent.vector(), rounds: agent.vector(1) }),
    *iterate(agent, { y, mixed, rounds }, { p }) {
      const { w, dimension } = agent;
      agent.descend();
      addScaled(w, w, -p, y);
      const ends = coins(agent, p);
      ends.forEach((end, trial) => agent.log('rounds', trial, (rounds[trial] += end)));
      if (!ends.includes(true)) return;
      (yield selective ? { fields: [w], to: (_, trial) => ends[trial] } : [w]).mix(mixed);
      for (let i = 0; i < w.length; i++) {
        if (!ends[Math.floor(i / dimension)]) continue;
        const half = (w[i] + mixed[i]) / 2;
        y[i] += w[i] - half;
        w[i] = half;
      }
    },
  });

const algorithms = [
  proxSkip('skip-by-trial', true, (agent, p) =>
    Array.from({ length: agent.trials }, (_, trial) => agent.sharedRandom(trial).uniform() < p),
  ),
  proxSkip('skip-in-turn', false, ({ trials, iteration }, p) =>
    new Array(trials).fill((iteration + 1) % Math.round(1 / p) === 0),
  ),
  ...[
    ['odd-rounds', false, ({ iteration }) => iteration % 2 === 1],
    ['shared-coin', false, (agent) => agent.sharedRandom(0).uniform() < 0.3],
    ['own-turn', false, ({ iteration, name }) => (iteration + Number(name)) % 3 > 0],
    ['round-robin', true, () => true],
  ].map(([name, selective, exchanges]) =>
    defineAlgorithm({
      name: `skip-${name}`,
      description: '',
      exchanges: 1,
      selective,
      network: 'any',
      accepts: { staleness: true, absence: true },
      parameters: { how: { type: 'string', default: 'mix', description: '' } },
      init: () => ({}),
      *iterate(agent, _, { how }) {
        agent.descend();
        if (!exchanges(agent)) return;
        const to = (j, trial) => (agent.iteration + trial) % 2 === j;
        const received = yield selective ? { fields: [agent.w], to } : [agent.w];
        const heard = (trial) => agent.neighbours.filter((_, j) => received.has(j, trial)).length;
        for (let trial = 0; trial < agent.trials; trial++) agent.log('heard', trial, heard(trial));
        received[how](agent.w);
      },
    }),
  ),
];

export default { transforms, algorithms };
