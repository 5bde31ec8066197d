import { addScaled, defineAlgorithm, squaredDistance } from '../plugin.js';

/**
 * x ← P[x − ε (∇f(x̃) + Σ_j (λ_ij + λ_ji)(x̃_i − x̃_j))]
 * λ_ij ← max(0, (1 − ε²δ) λ_ij + ε (‖x̃_i − x̃_j‖² − γ_ij))
 *
 * Bedi, Koppel and Rajawat, Asilomar 2017.
 */
export const saddlePoint = defineAlgorithm({
  name: 'saddle-point',
  description: 'Asynchronous online saddle point under proximity constraints.',
  parameters: {
    delta: { type: 'number', default: 1, min: 0, description: 'δ, the decay of the duals.' },
  },
  exchanges: 1,
  network: 'undirected',
  accepts: { staleness: true, feedbackDelay: true, domain: true, compression: false },
  requires: {
    proximity:
      'the bounds γ are all that ties its agents together, as in proximity: { gamma: 0.1 }',
    domain:
      'its duals stay bounded only on a bounded set, as in domain: { kind: ball, radius: 10 }',
  },
  init: (agent) => ({ duals: agent.neighbours.map(() => agent.vector(1)) }),
  *iterate(agent, { duals }, { delta }) {
    const { w, played, stepSize, dimension, neighbours } = agent;
    const received = yield [played, duals];
    const direction = agent.gradient();
    for (let j = 0; j < neighbours.length; j++) {
      const [theirs, theirDual, dual] = [received.from(j, 0), received.from(j, 1), duals[j]];
      for (let trial = 0, at = 0; trial < agent.trials; trial++, at += dimension) {
        const pull = dual[trial] + theirDual[trial];
        for (let i = at; i < at + dimension; i++) direction[i] += pull * (played[i] - theirs[i]);
        const excess = squaredDistance(played, at, theirs, at, dimension) - neighbours[j].gamma;
        dual[trial] = Math.max(
          0,
          (1 - stepSize * stepSize * delta) * dual[trial] + stepSize * excess,
        );
      }
    }
    addScaled(w, w, -stepSize, direction);
    agent.project(w);
  },
});
