// An asynchronous algorithm: diffusion that trusts a neighbour less the older its message is.
//   ψ = w − μg;   w ← P[ψ + Σ_j a_j (ψ_j − ψ) / (1 + fade · age_j)]
import { addScaled, defineAlgorithm } from 'peergrad/plugin';

const ageWeighted = defineAlgorithm({
  name: 'age-weighted',
  description: 'Diffusion that discounts stale messages.',
  parameters: {
    fade: { type: 'number', default: 1, min: 0, description: 'At 0, age is ignored.' },
  },
  exchanges: 1,
  network: 'undirected',
  accepts: { staleness: true, feedbackDelay: true, domain: true },
  init: (agent) => ({ psi: agent.vector() }),
  *iterate(agent, { psi }, { fade }) {
    const { w, neighbours, dimension } = agent;
    addScaled(psi, w, -agent.stepSize, agent.gradient());
    // The first field is what the discrepancy is measured on.
    const received = yield [agent.played, psi];
    w.set(psi);
    neighbours.forEach(({ weight }, j) => {
      const theirs = received.from(j, 1);
      for (let trial = 0; trial < agent.trials; trial++) {
        const trust = weight / (1 + fade * received.age(j, trial));
        for (let i = trial * dimension; i < (trial + 1) * dimension; i++) {
          w[i] += trust * (theirs[i] - psi[i]);
        }
      }
    });
    agent.project(w);
  },
});

export default { algorithms: [ageWeighted] };
