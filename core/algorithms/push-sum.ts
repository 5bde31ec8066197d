import type { AgentView } from '../plugin.js';

/** The state of push-sum: pushing skews x and the weight s alike, so their ratio is not skewed. */
export const initPushSum = (agent: AgentView) => ({
  x: agent.w.slice(),
  s: agent.vector(1).fill(1),
});

export const waitsBecause =
  'its step is divided by its weight, which dwindles while an agent hears nothing new';

/** After some thousand lost messages in a row, x and s would underflow. */
const LEAST_WEIGHT = 1e-280;

/** w ← x / s. An agent with next to no weight left keeps its w. */
export function debias({ w, dimension }: AgentView, x: Float64Array, s: Float64Array): void {
  for (let trial = 0; trial < s.length; trial++) {
    if (s[trial] < LEAST_WEIGHT) continue;
    for (let i = trial * dimension; i < (trial + 1) * dimension; i++) w[i] = x[i] / s[trial];
  }
}
