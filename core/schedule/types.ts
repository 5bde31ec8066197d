/** Which of the topology's links an iteration has. Sockets stay on the whole topology. */

/** One agent's arcs in one graph, in the order of its neighbours. `j` is a neighbour's place. */
export interface Arcs {
  /** The weights that it gives itself when all these arcs are there. */
  pull: number;
  push: number;
  inbound: { j: number; pull: number; push: number }[];
  /** These arcs have the weights that their receivers give them. */
  outbound: { j: number; pull: number; push: number }[];
}

/** Writes 1 or 0 for each row: whether the arc to or from the j-th neighbour is there. */
export type Mask = (out: Uint8Array, iteration: number, j: number) => void;

/** Takes arcs away. Both ends of a link must come to the same verdict without asking each other. */
export interface LinkSchedule {
  /** 1 where all trials have the same links, and otherwise the run's trials. */
  rows: number;
  /** A sender cannot know whether its message is heard. */
  lossy?: boolean;
  /** Every arc is there, where one of these is unset. */
  sends?: Mask;
  hears?: Mask;
  /** Whether the j-th neighbour hears this agent, where the seed says so. */
  delivers?: Mask;
  awake?(out: Uint8Array, iteration: number): void;
}
