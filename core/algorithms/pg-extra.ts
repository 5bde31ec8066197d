import type { Algorithm } from '../plugin.js';
import { extra } from './extra.js';

/** z ← z + mix(w) − h⁻ − μg + μ⁻g⁻; w ← prox(z). Summed over the iterations, z is a step of EXTRA. */
export const pgExtra: Algorithm = {
  ...extra,
  name: 'pg-extra',
  description: 'PG-EXTRA: EXTRA with a proximal step, for l1.',
  accepts: { ...extra.accepts, l1: true },
  *iterate(agent, state) {
    yield* extra.iterate(agent, state, {});
    agent.prox(agent.w);
  },
};
