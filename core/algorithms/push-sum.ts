import type { AgentView } from '../plugin.js';

/** The state of push-sum: pushing skews x and the weight s alike, so their ratio is not skewed. */
export const initPushSum = (agent: AgentView) => ({
  x: agent.w.slice(),
  s: agent.vector(1).fill(1),
});

/** w ← x / s */
export function debias({ w, dimension }: AgentView, x: Float64Array, s: Float64Array): void {
  for (let trial = 0, i = 0; trial < s.length; trial++)
    for (const end = i + dimension; i < end; i++) w[i] = x[i] / s[trial];
}
