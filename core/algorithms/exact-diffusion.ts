import { defineAlgorithm } from '../plugin.js';
import { waitsBecause } from './exactness.js';

/** ψ = w − μg; w ← half(ψ + w − ψ⁻) */
export const exactDiffusion = defineAlgorithm({
  name: 'exact-diffusion',
  description: 'Diffusion with a correction step that removes its bias.',
  exchanges: 1,
  network: 'undirected',
  accepts: { compression: 'fine' },
  waitsBecause,
  unified: () => ({ combine: [0.5, 0.5], dual: [0.5, -0.5], penalty: [0], fromAnyStart: true }),
  stacks: true,
  init: (agent) => ({ lastPsi: agent.w.slice(), phi: agent.vector() }),
  *iterate(agent, { lastPsi, phi }) {
    const { w, stepSize } = agent;
    const g = agent.gradient();
    for (let i = 0; i < w.length; i++) {
      const psi = w[i] - stepSize * g[i];
      phi[i] = psi + w[i] - lastPsi[i];
      lastPsi[i] = psi;
    }
    (yield [phi]).mix(w);
    for (let i = 0; i < w.length; i++) w[i] = (phi[i] + w[i]) / 2;
  },
});
