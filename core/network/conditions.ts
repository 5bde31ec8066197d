import { LIMITS, within } from '../limits.js';
import type { Network } from './schema.js';
import { Names } from '../graph/names.js';
import type { Graph } from '../graph/types.js';
import type { RunEvent } from '../result.js';
import { listed } from '../text.js';
import { meanDelay } from './delay.js';
import { deadlineOf, inForce } from './link.js';
import type { AgentConditions, LinkConditions, StallTimeout } from './link.js';
import { NetworkPhase } from './phase.js';
import { isOn, momentsOf, type LiveChange, type Moment } from './timeline.js';
import { describeChange } from './words.js';

type Cut = LinkConditions['cuts'][number];
type Partition = Network['partitions'][number];
export type NetworkEvent = Omit<RunEvent, 'iteration'>;

function checkSize({ changes = [], ...network }: Network, live: LiveChange[], graph: Graph): void {
  const count = changes.length + live.length;
  const all = [network, ...changes, ...live];
  const moments = all.reduce((sum, it) => sum + partitionsOf(it).length, count);
  const largest = count && Math.max(...all.map((it) => JSON.stringify(it).length));
  const { length: edges } = graph.edges;
  within(moments * edges, LIMITS.conditions, '(partitions + changes) × edges', 'network');
  within(count * largest, LIMITS.changeLog, "changes × the network's size as JSON", 'network');
}

const partitionsOf = (it: Network | LiveChange) => ('partitions' in it && it.partitions) || [];

function joined(cuts: Cut[]): Cut[] {
  const apart: Cut[] = [];
  for (const cut of cuts.toSorted((a, b) => a.from - b.from)) {
    const last = apart.at(-1);
    if (!last || (last.until !== null && last.until < cut.from)) apart.push({ ...cut });
    else if (last.until !== null) last.until = cut.until && Math.max(last.until, cut.until);
  }
  return apart;
}

/** All that is injected during one run: the experiment's network, and its changes over time. */
export class Conditions {
  private readonly networkPhases: NetworkPhase[];
  private readonly moments: Moment[];
  /** By "from to". */
  private readonly cuts = new Map<string, Cut[]>();
  /** Those that can fail the run. Whoever cuts a link by hand may leave it so for as long as they like. */
  private readonly timedCuts = new Map<string, Cut[]>();
  private readonly names: Names;
  /** Links that are alike share this, which keeps a large simulation in the processor's cache. */
  private usual?: LinkConditions;

  /** Throws an InputError where the network names what the graph does not have. */
  constructor(
    network: Network,
    private readonly graph: Graph,
    live: LiveChange[] = [],
  ) {
    this.names = new Names(graph);
    checkSize(network, live, graph);
    this.moments = momentsOf(network, live);
    this.networkPhases = this.moments.map(
      ({ atMs, network }) => new NetworkPhase(atMs, network, graph, this.names),
    );
    this.addPartitions(network.partitions, 0);
    for (const change of [...(network.changes ?? []), ...live])
      this.addPartitions(partitionsOf(change), change.atMs);
    this.moments.forEach(({ atMs, links }, i) => {
      const cut = { from: atMs, until: this.moments[i + 1]?.atMs ?? null };
      if (cut.until === cut.from) return;
      const byHand = links.filter((it) => it.cut);
      for (const key of this.networkPhases[i].cuts())
        this.addCut(key, cut, !byHand.some(isOn(this.endsOf(key))));
    });
    for (const all of [this.cuts, this.timedCuts])
      for (const [key, cuts] of all) all.set(key, joined(cuts));
  }

  private addCut(key: string, cut: Cut, timed = true): void {
    for (const all of timed ? [this.cuts, this.timedCuts] : [this.cuts])
      if (!all.get(key)?.push(cut)) all.set(key, [cut]);
  }

  private addPartitions(partitions: Partition[], offsetMs: number): void {
    partitions.forEach(({ atMs, forMs, agents = [], links = [] }, i) => {
      const field = `network.partitions.${i}`;
      const inside = new Set(agents.map((name) => this.names.agent(name, `${field}.agents`)));
      const edges = [
        ...[...inside].flatMap((k) =>
          this.graph.neighbours[k].filter((l) => !inside.has(l)).map((l) => [k, l]),
        ),
        ...links.map((link) => this.names.edge(link, `${field}.links`)),
      ];
      const cut = { from: offsetMs + atMs, until: offsetMs + atMs + forMs };
      for (const [k, l] of edges)
        for (const key of [`${k} ${l}`, `${l} ${k}`]) this.addCut(key, cut);
    });
  }

  at(ms: number): Network {
    return inForce(this.networkPhases, ms).network;
  }

  /** The delay that a message sent at that moment is to have, on average. */
  askedMs(k: number, l: number, ms: number): number {
    return meanDelay(inForce(this.networkPhases, ms).phase(k, l).delay);
  }

  /** Whether one of an agent's links is slowed or cut by hand. */
  isDisturbed(k: number, ms: number): boolean {
    const name = this.graph.agents[k];
    return inForce(this.moments, ms).links.some(({ between }) => between!.includes(name));
  }

  isCut(k: number, l: number, ms: number): boolean {
    const covers = ({ from, until }: Cut) => from <= ms && ms < (until ?? Infinity);
    return [`${k} ${l}`, `${l} ${k}`].some((key) => this.cuts.get(key)?.some(covers));
  }

  /** `linked` is false for a run that does not use the graph. */
  of(k: number, linked: boolean): AgentConditions {
    return {
      links: (linked ? this.graph.neighbours[k] : []).map((l) => this.link(k, l)),
      pace: this.networkPhases.map((networkPhase) => ({
        atMs: networkPhase.atMs,
        computeMs: networkPhase.computeMs(k),
      })),
      changedMs: this.moments.findLast(({ live }) => live)?.atMs,
    };
  }

  /** Both directions between an agent and a hub have these. No partition and no link's own setting reaches them. */
  withHub(k: number): LinkConditions {
    return { phases: this.networkPhases.map((it) => it.withHub(k)), cuts: [] };
  }

  private link(k: number, l: number): LinkConditions {
    const phases = this.networkPhases.map((networkPhase) => networkPhase.phase(k, l));
    const cuts = this.cuts.get(`${k} ${l}`);
    const reverseCuts = this.cuts.get(`${l} ${k}`);
    const alike =
      !cuts && !reverseCuts && phases.every((phase, i) => phase === this.networkPhases[i].usual);
    return alike
      ? (this.usual ??= { phases, cuts: [] })
      : { phases, cuts: cuts ?? [], reverseCuts };
  }

  private endsOf(key: string): string[] {
    const ends = key.split(' ').map(Number);
    return ends.sort((a, b) => a - b).map((k) => this.graph.agents[k]);
  }

  private nameOf(key: string): string {
    return this.endsOf(key).join('–');
  }

  get stallTimeouts(): StallTimeout[] {
    return this.networkPhases.map(({ atMs, network }) => ({
      atMs,
      timeoutMs: network.stallTimeoutMs,
    }));
  }

  /** The first moment at which a cut has outlasted the stall timeout, which fails the run. */
  stall(): { atMs: number; reason: string } | undefined {
    const { stallTimeouts } = this;
    let first: { atMs: number; reason: string } | undefined;
    for (const [key, cuts] of this.timedCuts) {
      for (const { from, until } of cuts) {
        const { atMs, timeoutMs } = deadlineOf(stallTimeouts, from);
        if (atMs >= (until ?? Infinity) || (first && first.atMs <= atMs)) continue;
        const reason = `link ${this.nameOf(key)} is cut for longer than network.stallTimeoutMs, ${timeoutMs} ms`;
        first = { atMs, reason };
      }
    }
    return first;
  }

  /** What changes and when, in order. Changes of one moment are one event, or none if they cancel. */
  happenings(): NetworkEvent[] {
    const [start, ...changes] = this.moments;
    const lasting = [start, ...changes.filter(({ atMs }, i) => atMs !== changes[i + 1]?.atMs)];
    const order = (name: string) => this.names.agent(name, 'network');
    const all: NetworkEvent[] = lasting.slice(1).flatMap((moment, i) => {
      const words = describeChange(lasting[i].network, moment, order);
      return words ? { seconds: moment.atMs / 1000, ...words, network: moment.network } : [];
    });
    for (const [kind, verb] of [
      ['cut', 'cut'],
      ['heal', 'healed'],
    ] as const) {
      const moments = new Map<number, Set<string>>();
      for (const [key, cuts] of this.cuts) {
        for (const ms of cuts.map((cut) => (kind === 'cut' ? cut.from : cut.until))) {
          if (ms !== null) moments.set(ms, (moments.get(ms) ?? new Set()).add(this.nameOf(key)));
        }
      }
      for (const [ms, links] of moments) {
        all.push({ seconds: ms / 1000, kind, detail: `${verb} ${listed([...links])}` });
      }
    }
    return all.sort((a, b) => a.seconds - b.seconds);
  }
}
