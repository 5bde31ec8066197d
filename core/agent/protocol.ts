/** All that passes between an agent and its driver. `j` is a neighbour's place among the agent's own. */
import type { LinkInterval } from '../delivery/absence-record.js';
import type { Measurement } from '../measurement/measurement.js';
import type { AgentConditions } from '../network/link.js';
import type { Saved } from './state.js';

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
}

/** An agent between two iterations. Its measurement has the iterates. */
export interface Snapshot {
  iteration: number;
  measurement: Measurement;
}

export type Input =
  /**
   * Messages may come late, out of order or twice. Under `neighbourTimeoutMs` none may come from a connection
   * that has ended, since it could be another incarnation's. The agent keeps none of the driver's memory.
   */
  | { kind: 'message'; j: number; packet: Packet }
  /** Notices come in the order in which they were sent on that connection. */
  | { kind: 'notice'; j: number; notice: Notice }
  /** A connection was made or has ended. What was under way on an old one may be lost. */
  | { kind: 'opened' | 'closed'; j: number }
  | { kind: 'conditions'; conditions: AgentConditions }
  /** The stream has the rows that were wanted, or has ended before them. */
  | { kind: 'rows'; more: boolean }
  /** The first `revision` changes of its link intervals are in the run's record. */
  | { kind: 'stored'; revision: number };

export type Output =
  /** The packet is valid until the agent is next ticked or delivered to. */
  | { kind: 'message'; j: number; packet: Packet }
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
