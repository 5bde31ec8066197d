import { randomBytes } from 'node:crypto';
import { HUB } from '../../core/agent/settings.js';
import { bytesOf } from '../../core/vector.js';
import type { wire } from '../../proto/codec.js';
import type { Run } from '../../runner/run.js';
import type { NodeSession } from './node-session.js';

/** What each node is told for one attempt. It learns of its own neighbours only. */
export function assignmentsOf(
  run: Run,
  sessions: NodeSession[],
  attempt: number,
  fromIteration: number,
): wire.IAssignment[] {
  const { setup, optimum } = run.prepared;
  const { starts } = run;
  const shared = {
    ...{ attempt, fromIteration, optimum: optimum && bytesOf(optimum) },
    ...{ setupJson: JSON.stringify(setup), settingsJson: JSON.stringify(run.settings) },
  };
  const secrets = new Map<string, string>();
  const secretOf = (k: number, l: number) => {
    const edge = `${Math.min(k, l)} ${Math.max(k, l)}`;
    if (!secrets.has(edge)) secrets.set(edge, randomBytes(24).toString('base64url'));
    return secrets.get(edge);
  };
  return run.neighbourhoods.map(({ index: k, weight, neighbours }) => ({
    ...shared,
    agent: k,
    weight,
    startJson: JSON.stringify(starts[k]),
    conditionsJson: JSON.stringify(run.conditionsOf(k)),
    neighbours: neighbours.map(({ index: l, ...neighbour }) => ({
      ...neighbour,
      agent: l,
      ...(l === HUB ? {} : { address: sessions[l].registration.address, secret: secretOf(k, l) }),
    })),
  }));
}
