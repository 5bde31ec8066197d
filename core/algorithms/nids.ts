import { addScaled, type Algorithm } from '../plugin.js';
import { exactDiffusion } from './exact-diffusion.js';

/** z ← z − w + half(2w − w⁻ − μg + μ⁻g⁻); w ← prox(z). The half is a step of Exact diffusion. */
export const nids: Algorithm = {
  ...exactDiffusion,
  name: 'nids',
  description: 'NIDS: Exact diffusion with a proximal step, for l1.',
  accepts: { ...exactDiffusion.accepts, l1: true },
  // `cut` is z − w: what the last proximal step took off.
  init: (agent) => ({ ...exactDiffusion.init(agent, {}), cut: agent.vector() }),
  *iterate(agent, state) {
    const [{ w }, cut] = [agent, state.cut as Float64Array];
    yield* exactDiffusion.iterate(agent, state, {});
    addScaled(cut, cut, 1, w);
    w.set(cut);
    agent.prox(w);
    addScaled(cut, cut, -1, w);
  },
};
