/** All that passes between an agent and its driver. `j` is a neighbour's place among the agent's own. */
import type { LogPart } from '../asynchrony/event-log.js';
import type { LinkInterval } from '../delivery/absence-record.js';
import type { Measurement } from '../measurement/measurement.js';
import type { AgentConditions, LinkTotals } from '../network/link.js';
import type { Saved, StateTree } from './state.js';

/** One exchange's message to one neighbour. With an empty payload it says that there is none. */
export interface Packet {
  readonly sequence: number;
  readonly payload: Uint8Array;
  /** A byte for each trial, which is 1 if the payload has it. Only a sender that chose them gives this. */
  readonly trials?: Uint8Array;
}

/** No injected delay holds a notice, and it is not counted as traffic. link.proto defines each field. */
export interface Notice {
  credit?: number | null;
  offer?: { incarnation: number; sequence: number } | null;
  leftAt?: number | null;
  log?: Omit<LogPart, 'agent'> | null;
}

/** An agent between two iterations. Its measurement has the iterates. */
export interface Snapshot {
  iteration: number;
  /** An asynchronous agent had met this many events. */
  position?: number;
  measurement: Measurement;
}

export type Input =
  /**
   * Messages may come late, out of order or twice. Under `neighbourTimeoutMs` none may come from a connection
   * that has ended, since it could be another incarnation's. An asynchronous agent needs that too, and each
   * connection's messages and notices once and in order. The agent keeps none of the driver's memory.
   */
  | { kind: 'message'; j: number; packet: Packet }
  /** Notices come in the order in which they were sent on that connection. */
  | { kind: 'notice'; j: number; notice: Notice }
  /** A connection was made or has ended, and what was under way may be lost. An asynchronous agent is told of every end. */
  | { kind: 'opened' | 'closed'; j: number }
  | { kind: 'conditions'; conditions: AgentConditions }
  /** The stream has the rows that were wanted, or has ended before them. */
  | { kind: 'rows'; more: boolean }
  /** The first `revision` changes of its link intervals are in the run's record. */
  | { kind: 'stored'; revision: number }
  /** Each of these logs of events is in the run's record up to its `offset`. */
  | { kind: 'logged'; logs: Omit<LogPart, 'bytes'>[] };

export type Output =
  /** The packet is valid until the agent is next ticked or delivered to. Only a driver that asks gets `atMs`. */
  | { kind: 'message'; j: number; packet: Packet; atMs?: number }
  | { kind: 'notice'; j: number; notice: Notice }
  /** The connection must be ended, and opened anew. */
  | { kind: 'drop'; j: number }
  /** An interval has begun or ended. The agent acts on that only once it is `stored`. */
  | { kind: 'interval'; place: number; interval: LinkInterval; revision: number }
  /** It has no measurement if the agent slept through it, and `iterates` only where it is evaluated. */
  | { kind: 'sample'; index: number; measurement?: Measurement; iterates?: Float64Array }
  /** A stream's rows may never come again, so an agent on one gives this after every iteration. */
  | { kind: 'snapshot'; snapshot: Snapshot }
  | { kind: 'checkpoint'; iteration: number; saved: Saved }
  | { kind: 'wants-rows'; first: number; count: number }
  /** It has run its last iteration, or the last that its input allows. Its links still need a driver. */
  | { kind: 'ended'; early: boolean };

export type Emit = (output: Output) => void;

/** An agent when its run has ended. */
export interface Final {
  /** The first trial's. */
  iterate: Float64Array;
  /** An agent that runs in rounds made this many iterations within its budget. */
  made?: number;
  /** Of the messages that it used, under `maxStaleness`. */
  ages?: Uint16Array;
}

/** How things stand on one link, for whoever watches a run. */
export interface LinkStatus {
  /** The agent lacks the neighbour's message of this sequence number. */
  awaited: boolean;
  sequence: number;
  /** All its own messages before this sequence number have been let go. */
  released: number;
  /** False once it has been given up, until it is taken up again. */
  inUse: boolean;
}

/**
 * An agent with the whole protocol of its links, and no socket or clock. A driver gives it what happens by
 * `deliver`, calls `tick` whenever `wakeAt` has come, and after either takes from `poll` until that is
 * empty. Times are milliseconds from the start of the run.
 */
export interface AgentProtocol {
  readonly wakeAt: number;
  /** Orders agents that wake at one instant, so that all that is sent then can be used then. */
  readonly rank: number;
  /** Iterations completed. */
  readonly iteration: number;
  /** Whether it has given up all its links, and cannot run its iterations without one. */
  readonly isAbsent: boolean;
  readonly state: StateTree;
  /** Throws, and changes nothing, for a message that the neighbour cannot have sent. */
  deliver(input: Input, now: number): void;
  /** Takes one step, so that a driver with a real clock can read it anew after every long computation. */
  tick(now: number): void;
  poll(): Output | undefined;
  /** Gives the totals of each member's link to each of its neighbours. */
  linkTotals(): LinkTotals[][];
  /** Gives one for each member. */
  finals(): Final[];
  /** An asynchronous agent gives its own log of events and then its neighbours', as far as they are not stored. */
  logs?(): LogPart[];
  /** Goes on from the checkpoint at one of its `samples`, and must come before the first tick. */
  restore(at: number, saved?: Saved): void;
}

/** One that can run on a node. */
export interface LiveAgent extends AgentProtocol {
  /** It rises at the points where a driver may read the links, and must if the newest message counts. */
  readonly turns: number;
  linkStatus(j: number): LinkStatus;
}
