import type { Sleep } from '../agent/sleep.js';
import type { StateTree } from '../agent/state.js';
import type { LinkTotals } from '../network/link.js';
import type { Fields, Received, Recipients } from '../plugin.js';
import type { MissingReadGuard } from './missing-read-guard.js';

/** How a block's messages reach their receivers: over its links, or within a block of all agents. */
export interface Exchanges {
  /** A measurement's counters, which it adds the traffic to. */
  readonly counters: Float64Array;
  readonly guard: MissingReadGuard;
  readonly sleep?: Sleep;
  readonly state: StateTree;
  /** Takes the iterates that stand in for messages from before the first round. */
  setStart?(w: Float64Array): void;
  begin?(iteration: number): void;
  /** Takes a copy of an exchange's fields, so the algorithm may then change its vectors. */
  post(exchange: number, fields: Fields, to?: Recipients): void;
  /** Sends a copy to one neighbour's handler. False if the link cannot carry it. */
  sendTo?(j: number, exchange: number, v: Float64Array): boolean;
  /** What this gives is valid until the next `post` or `endRound`. */
  open(): Received;
  close?(): void;
  /** The algorithm has skipped the exchanges from `made` on, if there are any. */
  endRound?(made: number): void;
}

/** The exchanges of agents that run in rounds, and so may have to wait before they open one. */
export interface Delivery extends Exchanges {
  /** Each message's age, by round, exchange and neighbour, where timing decides it. */
  readonly ages?: Uint16Array;
  /** Gives when an iteration's batches that begin now are done. */
  compute(iteration: number, batches: number, now: number): number;
  /** Puts what was posted on the links. */
  send(now: number): void;
  isReady(now: number): boolean;
  /** The run's time, as its measurements count it. */
  secondsAt(now: number): number;
  /** Gives the totals of each agent's link to each of its neighbours. */
  totals(iterations: number): LinkTotals[][];
}
