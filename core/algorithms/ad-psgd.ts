import { addScaled, defineAlgorithm } from '../plugin.js';

const NOBODY = -1;

/**
 * Lian, Zhang, Zhang and Liu, "Asynchronous Decentralized Parallel Stochastic Gradient Descent", 2018.
 * An average is taken in two messages, so that neither agent waits and the sum is still kept.
 */
export const adPsgd = defineAlgorithm({
  name: 'ad-psgd',
  description: 'Asynchronous: step, and then average with one neighbour after another.',
  exchanges: 0,
  network: 'undirected',
  accepts: { asynchrony: true, absence: true, compression: false },
  favoursFastAgents: true,
  init: (agent) => ({
    delta: agent.vector(),
    partner: Float64Array.of(NOBODY),
    turn: Float64Array.of(0),
  }),
  // eslint-disable-next-line require-yield
  *iterate(agent, { partner, turn }) {
    const { length } = agent.neighbours;
    agent.descend();
    for (let tries = 0; tries < length && partner[0] === NOBODY; tries++) {
      const j = (turn[0] + tries) % length;
      if (!agent.send(j, 'offer', agent.w)) continue;
      partner[0] = j;
      turn[0] = (j + 1) % length;
    }
  },
  on: {
    offer(agent, { delta }, j, theirs) {
      const { w } = agent;
      for (let i = 0; i < w.length; i++) delta[i] = (theirs[i] - w[i]) / 2;
      if (agent.send(j, 'answer', delta)) addScaled(w, w, 1, delta);
    },
    answer({ w }, { partner }, _j, delta) {
      addScaled(w, w, -1, delta);
      partner[0] = NOBODY;
    },
  },
  onLost(_agent, { partner }, j) {
    if (partner[0] === j) partner[0] = NOBODY;
  },
});
