/** The network at one moment: now for a running run, at its end for any other. */
import type { GraphSummary, RunResult } from '../../core/result.js';
import type { Live } from '../../core/status.js';
import { counted, listed, plain } from '../../core/text.js';
import { formatCount, formatDb, formatNumber, groupBy, shorten } from '../../report/format.js';
import { meanDelay, measuredLinks } from '../../report/result-tables.js';

export type Scene = Pick<Live, 'agents' | 'links'>;
export type Pair = [string, string];
/** An agent by its name, or a link by its ends. */
export type Target = string | Pair;

export const keyOf = (target: Target) =>
  JSON.stringify(typeof target === 'string' ? target : target.toSorted());
export const nameOf = (target: Target) =>
  plain(typeof target === 'string' ? `Agent ${target}` : `Link ${target.join('–')}`);

export function sceneAfter({ agents, edges }: GraphSummary, run?: RunResult): Scene {
  const delays = groupBy(run ? measuredLinks(run) : [], ({ from, to }) => keyOf([from, to]));
  return {
    agents: agents.map((name, k) => ({
      name,
      node: run?.agents[k]?.node ?? '',
      connected: true,
      iteration: run?.iterations.at(-1) ?? 0,
      msd: run?.agents[k]?.msd ?? null,
      waitingFor: [],
      waitingForData: false,
    })),
    links: edges.map((between) => {
      const both = delays.get(keyOf(between));
      return { between, measuredMs: both ? meanDelay(both) : null, state: 'up' };
    }),
  };
}

export function linkOf({ links }: Scene, [a, b]: Pair) {
  return links.find(({ between }) => between.includes(a) && between.includes(b));
}

export function factsOn(scene: Scene, target: Target): string {
  if (typeof target !== 'string') {
    const { state = 'up', measuredMs = null } = linkOf(scene, target) ?? {};
    if (state !== 'up') return state;
    return measuredMs === null ? 'no message yet' : `${formatNumber(measuredMs)} ms one way`;
  }
  const agent = scene.agents.find(({ name }) => name === target);
  if (!agent) return '';
  const facts = [
    agent.node && `node ${agent.node}${agent.connected ? '' : ' is lost'}`,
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
  const cut = links.flatMap(({ state, between }) => (state === 'cut' ? between.join('–') : []));
  const say = (noun: string, names: string[], state: string) =>
    names.length > 2
      ? `${counted(names.length, noun)} ${state}`
      : names.map((name) => `${noun} ${shorten(name, 24)} ${state}`);
  return [say('node', lost, 'lost'), say('link', cut, 'cut')].flat();
}
