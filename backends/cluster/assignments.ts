import { randomBytes } from 'node:crypto';
import { bytesOf } from '../../core/vector.js';
import type { wire } from '../../proto/codec.js';
import type { Run } from '../../runner/run.js';
import type { NodeSession } from './node-session.js';

/** What the nodes are told for one attempt. Each learns the addresses of its own neighbours only. */
export class Assignments {
  private readonly secrets = new Map<string, string>();
  private readonly addresses: string[];
  private shared?: wire.IAssignment;
  private starts?: Run['starts'];

  constructor(
    private readonly run: Run,
    private readonly attempt: number,
    sessions: NodeSession[],
  ) {
    this.addresses = sessions.map(({ registration }) => registration.address);
  }

  locate(k: number, { registration }: NodeSession): void {
    this.addresses[k] = registration.address;
  }

  private secretOf(k: number, l: number): string {
    const edge = `${Math.min(k, l)} ${Math.max(k, l)}`;
    if (!this.secrets.has(edge)) this.secrets.set(edge, randomBytes(24).toString('base64url'));
    return this.secrets.get(edge)!;
  }

  peersOf(k: number): wire.IPeer[] {
    const { linked, plan } = this.run;
    return (linked ? plan.graph.neighbours[k] : []).map((l) => ({
      address: this.addresses[l],
      secret: this.secretOf(k, l),
    }));
  }

  of(k: number, fromIteration: number): wire.IAssignment {
    const { run, attempt } = this;
    const { setup, optimum } = run.prepared;
    this.starts ??= run.starts;
    this.shared ??= {
      ...{ attempt, optimum: optimum && bytesOf(optimum) },
      ...{ setupJson: JSON.stringify(setup), settingsJson: JSON.stringify(run.settings) },
    };
    return {
      ...this.shared,
      fromIteration,
      neighbourhoodJson: JSON.stringify(run.neighbourhoods[k]),
      startJson: JSON.stringify(this.starts[k]),
      conditionsJson: JSON.stringify(run.conditionsOf(k)),
      peers: this.peersOf(k),
    };
  }
}
