/** The live changes of an experiment's network, as each of its runs meets them. */
import type { Disturbance } from '../../core/network/schema.js';
import { Names } from '../../core/graph/names.js';
import type { Graph } from '../../core/graph/types.js';
import type { LiveChange } from '../../core/network/timeline.js';
import type { ClusterState } from './progress-store.js';

/** Throws an InputError if the graph lacks its link or agent. */
export function checkTarget(disturbance: Disturbance, graph: Graph): void {
  if ('link' in disturbance) new Names(graph).edge(disturbance.link, 'link');
  if ('agent' in disturbance) new Names(graph).agent(disturbance.agent, 'agent');
}

/** A sweep may give a later run another graph. */
function hasTarget(change: LiveChange, { agents, neighbours }: Graph): boolean {
  if ('agent' in change) return agents.includes(change.agent);
  if (!('link' in change)) return true;
  const [k, l] = change.link.map((name) => agents.indexOf(name));
  return k >= 0 && neighbours[k].includes(l);
}

/** Those of earlier runs hold from its start, without their partitions. */
export function changesOf(changes: ClusterState['changes'], index: number, graph: Graph) {
  return changes.flatMap(({ run, change }): LiveChange[] => {
    if (run > index || !hasTarget(change, graph)) return [];
    if (run === index) return [change];
    return [{ ...change, atMs: 0, ...('partitions' in change && { partitions: [] }) }];
  });
}
