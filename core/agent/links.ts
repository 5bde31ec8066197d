/** Which of an agent's links an iteration has. Its sockets stay on the whole neighbourhood. */
import type { Neighbourhood } from './settings.js';

export interface Links {
  /** By neighbour: whether any trial uses that direction. All do, where it is unset. */
  sends?: readonly boolean[];
  receives?: readonly boolean[];
  /** Of the agent and its neighbours, in agent order: one row for all trials, or one for each. */
  weights: Float64Array[];
}

/** It may depend on the seed, the trial and the iteration alone, so that both ends of a link agree. */
export interface LinkSchedule {
  /** Every iteration has the links of the first. */
  readonly fixed: boolean;
  at(iteration: number): Links;
}

/** The agent's own place among itself and its neighbours, in agent order. */
export const ownPlace = ({ index, neighbours }: Neighbourhood) =>
  neighbours.filter((neighbour) => neighbour.index < index).length;

/** The whole topology in every iteration. */
export function fixedLinks(neighbourhood: Neighbourhood): LinkSchedule {
  const theirs = neighbourhood.neighbours.map(({ weight }) => weight);
  const all = theirs.toSpliced(ownPlace(neighbourhood), 0, neighbourhood.weight);
  return { fixed: true, at: () => ({ weights: [Float64Array.from(all)] }) };
}
