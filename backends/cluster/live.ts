import type { Live } from '../../core/status.js';
import type { wire } from '../../proto/codec.js';
import type { Run } from '../../runner/run.js';
import { LinkWatch } from './link-watch.js';
import type { NodePool } from './node-pool.js';

/** A run at this moment, from its nodes' newest reports. Between two attempts there are none. */
export function liveOf(
  run: Run,
  nodes: string[],
  pool: NodePool,
  nowMs: number,
  attempt?: { reports: (wire.Report | undefined)[]; links: LinkWatch },
): Live {
  const errors = run.history.byAgent('msd');
  const agents = run.neighbourhoods.map(({ name, neighbours }, k) => {
    const report = attempt?.reports[k];
    return {
      name,
      node: nodes[k],
      connected: !pool.isLost(nodes[k]),
      iteration: report?.iteration ?? run.reached,
      msd: errors && !Number.isNaN(errors[k]) ? errors[k] : null,
      waitingFor: neighbours.filter((_, j) => report?.links[j]?.awaited).map((it) => it.name),
      waitingForData: report?.waitingForData ?? false,
    };
  });
  const links = (attempt?.links ?? new LinkWatch(run)).live(nowMs);
  return { run: run.index, network: run.conditions.at(nowMs), agents, links };
}
