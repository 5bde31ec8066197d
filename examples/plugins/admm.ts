// Decentralized ADMM, linearized so that it needs only gradients. With d neighbours j:
//   w ← w − (g + α + ρ Σ_j (w − w_j)) / (2ρd + 1/μ)
//   α ← α + ρ Σ_j (w − w_j), at the new iterates
import { defineAlgorithm, type Plugin } from 'peergrad/plugin';

const admm = defineAlgorithm({
  name: 'admm',
  description: 'Linearized decentralized ADMM.',
  parameters: {
    rho: { type: 'number', default: 1, above: 0, description: 'The penalty on disagreement.' },
  },
  exchanges: 1,
  network: 'undirected',
  waitsBecause: 'its duals must sum to zero, which only same-round values keep',
  // All agents start at one point, so the disagreement starts at zero.
  init: (agent) => ({ dual: agent.vector(), apart: agent.vector() }),
  *iterate(agent, { dual, apart }, { rho }) {
    const { w, neighbours } = agent;
    const g = agent.gradient();
    const step = 1 / (2 * rho * neighbours.length + 1 / agent.stepSize);
    for (let i = 0; i < w.length; i++) w[i] -= step * (g[i] + dual[i] + rho * apart[i]);

    const received = yield [w];
    apart.fill(0);
    for (let j = 0; j < neighbours.length; j++) {
      const theirs = received.from(j);
      for (let i = 0; i < w.length; i++) apart[i] += w[i] - theirs[i];
    }
    for (let i = 0; i < w.length; i++) dual[i] += rho * apart[i];
  },
});

export default { algorithms: [admm] } satisfies Plugin;
