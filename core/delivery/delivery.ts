import type { Sleep } from '../agent/sleep.js';
import type { StateTree } from '../agent/state.js';
import type { LinkCounts } from '../network/link.js';
import type { Fields, Received, Recipients } from '../plugin.js';
import type { MissingReadGuard } from './missing-read-guard.js';

/** How much a link has been used so far, as a mean over trials. */
export interface LinkUse {
  /** The rounds in which the agent sent on it. */
  sent: number;
  /** The share of iterations in which it used the neighbour's message. */
  heard: number;
}

/** One direction of a link. `use` is unset where every link is used in every round. */
export type LinkTotals = LinkCounts & { use?: LinkUse };

/** How a block's messages reach their receivers: over its links, or within a block of all agents. */
export interface Delivery {
  /** A measurement's counters, which it adds the traffic to. */
  readonly counters: Float64Array;
  readonly guard: MissingReadGuard;
  readonly sleep?: Sleep;
  readonly state: StateTree;
  /** Each message's age, by round, exchange and neighbour, where timing decides it. */
  readonly ages?: Uint16Array;
  /** Takes the iterates that stand in for messages from before the first round. */
  setStart?(w: Float64Array): void;
  /** Gives when an iteration's batches that begin now are done. */
  compute(iteration: number, batches: number, now: number): number;
  begin?(iteration: number): void;
  /** Takes a copy of an exchange's fields, so the algorithm may then change its vectors. */
  post(exchange: number, fields: Fields, to?: Recipients): void;
  /** Puts what was posted on the links. */
  send(now: number): void;
  isReady(now: number): boolean;
  /** The delivery must be ready. What this gives is valid until the next `post` or `endRound`. */
  open(): Received;
  close?(): void;
  /** The algorithm has skipped the exchanges from `made` on, if there are any. */
  endRound?(made: number): void;
  /** The run's time, as its measurements count it. */
  secondsAt(now: number): number;
  /** Gives the totals of each agent's link to each of its neighbours. */
  totals(iterations: number): LinkTotals[][];
}
