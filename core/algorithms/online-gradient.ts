import { defineAlgorithm } from '../plugin.js';

/** x ← P[x − ε ∇f(x̃)] */
export const onlineGradient = defineAlgorithm({
  name: 'online-gradient',
  description: 'Baseline: projected online gradient descent, with no neighbour term.',
  // Its messages serve only to measure the discrepancy.
  exchanges: (_, { proximity }) => (proximity ? 1 : 0),
  network: 'undirected',
  accepts: { staleness: true, feedbackDelay: true, domain: true, compression: false },
  init: () => ({}),
  *iterate(agent) {
    if (agent.neighbours.length > 0) yield [agent.played];
    agent.descend();
    agent.project(agent.w);
  },
});
