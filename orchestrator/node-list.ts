import type { NodePool } from '../backends/cluster/node-pool.js';
import type { NodeSession } from '../backends/cluster/node-session.js';
import type { Registry } from '../backends/cluster/registry.js';
import { LIMITS } from '../core/limits.js';
import type { NodeSummary } from '../core/status.js';
import { sortNames } from '../core/text.js';
import { Refusal } from './refusal.js';

const MOST_LOST = LIMITS.nodes;

type Seen = Omit<NodeSummary, 'name' | 'status' | 'experiment'>;

const UNKNOWN: Seen = { address: '', version: '', platform: '', plugins: [] };

function seen({ registration, absentMs }: NodeSession): Seen {
  const { address, software: version, platform, plugins } = registration;
  const lastSeen = new Date(Date.now() - absentMs).toISOString();
  return { address, version, platform, plugins: Object.keys(plugins), lastSeen };
}

/** The nodes that are connected, and those that were. */
export class NodeList {
  /** The longest gone first. */
  private readonly gone = new Map<string, Seen>();

  constructor(private readonly registry: Registry) {
    const { gone } = this;
    registry.on('joined', ({ name }) => gone.delete(name));
    registry.on('left', (session) => {
      gone.set(session.name, seen(session));
      if (gone.size > MOST_LOST) gone.delete(gone.keys().next().value!);
    });
  }

  /** `pool` has the nodes of the running experiment. */
  all(experiment?: string, pool?: NodePool): NodeSummary[] {
    const { sessions } = this.registry;
    const inUse = new Set(pool?.names);
    return sortNames(new Set([...sessions.keys(), ...this.gone.keys(), ...inUse])).map((name) => {
      const session = sessions.get(name);
      const busy = inUse.has(name);
      const lost = !session || (busy && pool!.isLost(name));
      return {
        name,
        status: lost ? 'lost' : busy ? 'busy' : 'idle',
        ...(session ? seen(session) : (this.gone.get(name) ?? UNKNOWN)),
        experiment: busy ? experiment : undefined,
      };
    });
  }

  forget(name: string): void {
    if (this.registry.sessions.has(name))
      throw new Refusal(409, `node ${name} is connected, and only a lost one can be forgotten.`);
    if (!this.gone.delete(name)) throw new Refusal(404, `there is no lost node ${name}.`);
  }
}
