import { Agent } from '../../core/agent/agent.js';
import type { Neighbourhood } from '../../core/agent/settings.js';
import type { wire } from '../../proto/codec.js';
import { toHubMessage } from '../../proto/hub.js';
import type { Run } from '../../runner/run.js';
import { RealTimeDriver } from '../../system/real-time.js';

export interface HubHost {
  attempt: number;
  send(k: number, message: wire.IToNode): void;
  fail(error: unknown): void;
}

/** The orchestrator runs a run's hub, so that it needs no node. Nothing is sent twice: any break rolls the run back. */
export function hubDriver(run: Run, neighbourhood: Neighbourhood, from: number, host: HubHost) {
  const { settings, plan } = run;
  const agent = new Agent({
    settings,
    catalogue: plan.catalogue,
    trials: { first: 0, count: settings.trials },
    members: [{ neighbourhood, start: 0 }],
    conditions: [run.conditionsOf(neighbourhood.index)],
    reliable: true,
  });
  agent.restore(from);
  return new RealTimeDriver(agent, {
    handle(output) {
      if (output.kind === 'message' || output.kind === 'notice')
        host.send(output.j, { fromHub: toHubMessage(output, host.attempt) });
    },
    fail: host.fail,
  });
}
