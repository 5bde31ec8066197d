/** The network at one moment: now for a running run, at its end for any other. */
import type { Network } from '../../core/experiment/types.js';
import { meanMsOf } from '../../core/network/pace.js';
import { paceOf, pacesOf } from '../../core/network/timeline.js';
import type { GraphSummary, RunResult } from '../../core/result.js';
import type { Live } from '../../core/status.js';
import { counted, listed, plain } from '../../core/text.js';
import {
  formatCount,
  formatDb,
  formatNumber,
  groupBy,
  percentage,
  shorten,
} from '../../report/format.js';
import { meanDelay, measuredLinks } from '../../report/result-tables.js';

export type Scene = Pick<Live, 'agents' | 'links'>;
export type LinkEnds = [string, string];
/** An agent by its name, or a link by its ends. */
export type NetworkElement = string | LinkEnds;

export const keyOf = (target: NetworkElement) =>
  JSON.stringify(typeof target === 'string' ? target : target.toSorted());
export const nameOf = (target: NetworkElement) =>
  plain(typeof target === 'string' ? `Agent ${target}` : `Link ${target.join('–')}`);

/** Two opposite arcs are one link. */
export const pairsOf = ({ edges, directed }: GraphSummary): LinkEnds[] =>
  directed ? [...groupBy(edges, keyOf).values()].map(([pair]) => pair) : edges;

export function sceneAfter(graph: GraphSummary, run?: RunResult): Scene {
  const { agents } = graph;
  const changing = run?.links.filter(({ inUse }) => inUse !== undefined) ?? [];
  const uses = groupBy(changing, ({ from, to }) => keyOf([from, to]));
  const absent = run?.absences?.filter(({ to }) => to === run.iterations.at(-1)) ?? [];
  const delays = groupBy(run ? measuredLinks(run) : [], ({ from, to }) => keyOf([from, to]));
  return {
    agents: agents.map((name, k) => ({
      name,
      node: run?.agents[k]?.node ?? '',
      connected: true,
      iteration: run?.agents[k]?.iterations ?? run?.iterations.at(-1) ?? 0,
      msd: run?.agents[k]?.msd ?? null,
      waitingFor: [],
      waitingForData: false,
      absent: absent.some(({ agent }) => agent === name),
    })),
    links: pairsOf(graph).map((between) => {
      const both = delays.get(keyOf(between));
      const inUse = uses.get(keyOf(between))?.reduce((most, it) => Math.max(most, it.inUse!), 0);
      return { between, measuredMs: both ? meanDelay(both) : null, state: 'up', inUse };
    }),
  };
}

export function stragglersOf(network: Network): Set<string> {
  const { agents, default: usual } = pacesOf(network);
  return new Set(
    Object.keys(agents).filter((name) => meanMsOf(paceOf(network, name)) > meanMsOf(usual)),
  );
}

export function linkOf({ links }: Scene, [a, b]: LinkEnds) {
  return links.find(({ between }) => between.includes(a) && between.includes(b));
}

export function factsOn(scene: Scene, target: NetworkElement): string {
  if (typeof target !== 'string') {
    const { state = 'up', measuredMs = null, askedMs, inUse } = linkOf(scene, target) ?? {};
    if (state !== 'up') return state;
    const unmeasured = askedMs
      ? `${formatNumber(askedMs)} ms asked, no message yet`
      : 'no message yet';
    const delay = measuredMs === null ? unmeasured : `${formatNumber(measuredMs)} ms one way`;
    return inUse === undefined ? delay : `${delay} · in use in ${percentage(inUse)} of iterations`;
  }
  const agent = scene.agents.find(({ name }) => name === target);
  if (!agent) return '';
  const facts = [
    agent.node && `node ${agent.node}${agent.connected ? '' : ' is lost'}`,
    agent.absent && 'absent',
    agent.msd !== null && `${formatDb(agent.msd)} dB`,
    agent.iteration > 0 && `iteration ${formatCount(agent.iteration)}`,
    agent.waitingForData && 'waiting for data',
    agent.waitingFor.length > 0 && `waiting for ${listed(agent.waitingFor, 3)}`,
  ];
  return plain(facts.filter(Boolean).join(' · '));
}

/** What is broken, in words. */
export function faultsOf({ agents, links }: Scene): string[] {
  const lost = agents.flatMap(({ connected, node }) => (connected ? [] : node));
  const absent = agents.flatMap(({ absent, connected, name }) => (absent && connected ? name : []));
  const cut = links.flatMap(({ state, between }) => (state === 'cut' ? between.join('–') : []));
  const say = (noun: string, names: string[], state: string) =>
    names.length > 2
      ? `${counted(names.length, noun)} ${state}`
      : names.map((name) => `${noun} ${shorten(name, 24)} ${state}`);
  return [
    say('node', lost, 'lost'),
    say('agent', absent, 'absent'),
    say('link', cut, 'cut'),
  ].flat();
}
