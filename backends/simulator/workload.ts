/** What the agents' iterations cost, for finding outages before the run itself is played. */
import { Spells } from '../../core/absence/spells.js';
import { Agent, type AgentOptions } from '../../core/agent/agent.js';
import type { MaybeYield } from '../../core/maybe-yield.js';

export interface Workload {
  /** Of one trial's message. */
  bytes: number;
  /** By iteration: the batches beyond its first. */
  furtherBatches: Uint32Array;
}

/** Only an agent can say this, so one trial of it is run with no links. */
export async function workloadOf(
  options: AgentOptions,
  iterations: number,
  maybeYield: MaybeYield,
): Promise<Workload> {
  const furtherBatches = new Uint32Array(iterations);
  if (iterations === 0) return { bytes: 0, furtherBatches };
  const { schedule } = new Spells(options.neighbourhood.neighbours.length, []);
  const agent = new Agent({ ...options, schedule, trials: { first: 0, count: 1 } });
  try {
    for (let i = 0; i < iterations; i++) {
      agent.begin();
      while (agent.iteration === i) {
        agent.proceed();
        furtherBatches[i] += agent.furtherBatches;
      }
      const pause = maybeYield();
      if (pause) await pause;
    }
  } catch (error) {
    throw new Error(agent.blame(error), { cause: error });
  }
  return { bytes: agent.bytes, furtherBatches };
}
