import { defineAlgorithm } from '../plugin.js';

/** x ← P[x − ε ∇f(x̃)] */
export const onlineGradient = defineAlgorithm({
  name: 'online-gradient',
  description: 'Baseline: projected online gradient descent, with no neighbour term.',
  exchanges: 0,
  network: 'undirected',
  accepts: {
    asynchrony: true,
    staleness: true,
    feedbackDelay: true,
    domain: true,
    compression: false,
  },
  init: () => ({}),
  // eslint-disable-next-line require-yield
  *iterate(agent) {
    agent.descend();
    agent.project(agent.w);
  },
});
