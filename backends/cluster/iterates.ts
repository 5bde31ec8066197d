import { inTrialOrder } from '../../core/measurement/aggregator.js';
import { numbersOf } from '../../core/vector.js';
import type { Run } from '../../runner/run.js';
import type { NodePool } from './node-pool.js';
import type { NodeSession } from './node-session.js';

/** Gives a run's samples the iterates that its nodes have kept for evaluating, one point at a time. */
export async function fetchIterates(
  run: Run,
  pool: NodePool,
  sessions: NodeSession[],
): Promise<void> {
  const { dimension } = run.prepared;
  for (const [iteratesAt, sample] of run.unevaluated.filter(
    ([, it]) => !it.lives && !it.iterates,
  )) {
    const replies = await Promise.all(sessions.map((it) => pool.request(it, { iteratesAt })));
    const byAgent = replies.map(({ iterates }) => numbersOf(iterates));
    const k = byAgent.findIndex(({ length }) => length !== sample.trials * dimension);
    if (k >= 0)
      throw new Error(`node ${sessions[k].name} has lost its iterates of iteration ${iteratesAt}`);
    sample.iterates = inTrialOrder(byAgent, {
      agents: byAgent.length,
      trials: sample.trials,
      width: dimension,
    });
  }
}
