/** A hub's links pass through the nodes' connections to the orchestrator, which runs it. */
import type { Input, Output } from '../core/agent/protocol.js';
import type { wire } from './codec.js';

export function toHubMessage(
  output: Output & { kind: 'message' | 'notice' },
  attempt: number,
): wire.IHubMessage {
  if (output.kind === 'notice') return { attempt, credit: output.notice.credit };
  const { sequence, payload, trials } = output.packet;
  return { attempt, sequence, payload, trials };
}

/** `j` is the sender's place among the receiver's neighbours. */
export function fromHubMessage(
  { credit, sequence, payload, trials }: wire.HubMessage,
  j: number,
): Input {
  if (credit != null) return { kind: 'notice', j, notice: { credit } };
  return { kind: 'message', j, packet: { sequence, payload, trials: trials ?? undefined } };
}
