import { small } from '../support/experiments.js';

/** A directed ring of 7 with a few chords. Its columns do not sum to 1. */
export const CHORDS = {
  kind: 'edges',
  directed: true,
  edges: [0, 1, 2, 3, 4, 5, 6]
    .map((k) => [k, (k + 1) % 7])
    .concat([
      [0, 3],
      [0, 5],
      [2, 5],
    ]),
};
export const PUSHING = ['gradient-push', 'push-diging', 'push-pull'];

const path = (...agents) => agents.slice(1).map((k, i) => [agents[i], k]);

/** Each kind of schedule, with a topology of four agents that it suits. */
export const NETWORKS = [
  [{ kind: 'ring', directed: true }, undefined],
  [{ kind: 'ring' }, { kind: 'sequence', edges: [path(0, 1, 2), [], path(2, 3, 0)] }],
  [{ kind: 'exponential' }, { kind: 'one-peer' }],
  [{ kind: 'complete' }, { kind: 'gossip' }],
  [{ kind: 'complete' }, { kind: 'matching' }],
  [{ kind: 'exponential' }, { kind: 'random-links', p: 0.5 }],
  [{ kind: 'star' }, { kind: 'random-agents', p: 0.7 }],
  [{ kind: 'exponential' }, { kind: 'drops', rate: 0.3, meanLength: 3 }],
].map(([topology, schedule]) => ({
  kind: schedule?.kind ?? 'a directed ring',
  network: { topology: { ...topology, agents: 4 }, schedule },
}));

export const exact = (fields) => small({ batch: 'full', ...fields });
export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const columnMeans = (rows) =>
  rows[0].map((_, i) => sum(rows.map((it) => it[i])) / rows.length);
