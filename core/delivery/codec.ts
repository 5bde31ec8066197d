import type { StateTree } from '../agent/state.js';
import type { Arcs } from '../schedule/types.js';
import type { MessageLayout } from './layout.js';

export type Combination = 'mix' | 'push';

/** One message on one link. */
export interface Transfer {
  layout: MessageLayout;
  sequence: number;
  j: number;
  /** The agent's own trials that the message has, in order. */
  carried: number[];
  /** Whether the receiver uses a trial's part of it. */
  isUsed(trial: number): boolean;
}

/** What a codec may ask of the exchange under way. */
export interface OpenExchange {
  readonly layout: MessageLayout;
  readonly arcs: Arcs;
  /** All fields, as the agent yielded them. */
  readonly own: Float64Array;
  hears(j: number, trial: number): boolean;
  /** Whether the j-th neighbour uses the agent's message. */
  reaches(j: number, trial: number): boolean;
  /** The weighted sum of the decoded messages, with `own` for the agent's. */
  sum(out: Float64Array, kind: Combination, field: number, own: Float64Array): void;
}

/** A codec turns an algorithm's numbers into the bytes on a link and back, in place of plain doubles. */
export interface Codec {
  /** Whether neighbours get different bytes. If not, `encode` is called once in each exchange. */
  readonly perArc: boolean;
  readonly state: StateTree;
  byteLength(layout: MessageLayout, trials: number): number;
  encode(into: Uint8Array, numbers: Float64Array, transfer: Transfer): void;
  /** Gives all fields, as the layout has them. A message must be decoded exactly once. */
  decode(payload: Uint8Array, transfer: Transfer): Float64Array;
  /** Throws for a message that `decode` would refuse, and changes nothing. */
  check(payload: Uint8Array, transfer: Transfer): void;
  combine(out: Float64Array, kind: Combination, field: number, exchange: OpenExchange): void;
}
