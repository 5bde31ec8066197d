import { LIMITS, within } from '../experiment/limits.js';
import type { Change, Network } from '../experiment/types.js';
import { Names } from '../graph/names.js';
import type { Graph } from '../graph/types.js';
import type { RunEvent } from '../result.js';
import { listed } from '../text.js';
import { inForce, type AgentConditions, type LinkConditions } from './link.js';
import { NetworkPhase } from './phase.js';

type Cut = LinkConditions['cuts'][number];
type Partition = Network['partitions'][number];
export type Happening = Omit<RunEvent, 'iteration'>;

/** As it would be written in YAML. */
const inWords = (change: object) =>
  JSON.stringify(change).slice(1, -1).replaceAll('"', '').replace(/[:,]/g, '$& ');

function checkSize(network: Network, changes: Change[], { edges }: Graph): void {
  const all = [network, ...changes];
  const moments = all.reduce((count, it) => count + (it.partitions?.length ?? 0), changes.length);
  const largest = changes.length && Math.max(...all.map((it) => JSON.stringify(it).length));
  within(moments * edges.length, LIMITS.conditions, '(partitions + changes) × edges', 'network');
  within(
    changes.length * largest,
    LIMITS.changeLog,
    "changes × the network's size as JSON",
    'network',
  );
}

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
  private readonly changes: Change[];
  /** By "from to". */
  private readonly cuts = new Map<string, Cut[]>();
  private readonly names: Names;
  /** Links that are alike share this, which keeps a large simulation in the processor's cache. */
  private usual?: LinkConditions;

  /** Throws an InputError where the network names what the graph does not have. */
  constructor(
    { changes = [], ...network }: Network,
    private readonly graph: Graph,
    live: Change[] = [],
  ) {
    this.names = new Names(graph);
    this.changes = [...changes, ...live].sort((a, b) => a.atMs - b.atMs);
    checkSize(network, this.changes, graph);
    this.networkPhases = [new NetworkPhase(0, network, graph, this.names)];
    this.addPartitions(network.partitions, 0);
    for (const { atMs, partitions, ...change } of this.changes) {
      const merged = { ...this.networkPhases.at(-1)!.network, ...change };
      const next = { ...merged, bandwidthMbps: merged.bandwidthMbps ?? undefined };
      this.networkPhases.push(new NetworkPhase(atMs, next, graph, this.names));
      this.addPartitions(partitions ?? [], atMs);
    }
    this.networkPhases.forEach((networkPhase, i) => {
      const cut = { from: networkPhase.atMs, until: this.networkPhases[i + 1]?.atMs ?? null };
      if (cut.until !== cut.from) for (const key of networkPhase.cuts()) this.addCut(key, cut);
    });
    for (const [key, cuts] of this.cuts) this.cuts.set(key, joined(cuts));
  }

  private addCut(key: string, cut: Cut): void {
    if (!this.cuts.has(key)) this.cuts.set(key, []);
    this.cuts.get(key)!.push(cut);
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
    };
  }

  private link(k: number, l: number): LinkConditions {
    const phases = this.networkPhases.map((networkPhase) => networkPhase.phase(k, l));
    const cuts = this.cuts.get(`${k} ${l}`);
    const alike = !cuts && phases.every((phase, i) => phase === this.networkPhases[i].usual);
    return alike ? (this.usual ??= { phases, cuts: [] }) : { phases, cuts: cuts ?? [] };
  }

  private nameOf(key: string): string {
    const ends = key.split(' ').map(Number);
    return ends
      .sort((a, b) => a - b)
      .map((k) => this.graph.agents[k])
      .join('–');
  }

  /** When a wait that began then has outlasted the stall timeout in force. */
  deadlineOf(sinceMs: number): { atMs: number; timeoutMs: number } {
    const deadlines = this.networkPhases.map(({ atMs, network: { stallTimeoutMs } }) => ({
      atMs: Math.max(atMs, sinceMs + stallTimeoutMs),
      timeoutMs: stallTimeoutMs,
    }));
    return (
      deadlines.find(({ atMs }, i) => atMs < this.networkPhases[i + 1]?.atMs) ?? deadlines.at(-1)!
    );
  }

  /** The first moment at which a cut has outlasted the stall timeout, which fails the run. */
  stall(): { atMs: number; reason: string } | undefined {
    let first: { atMs: number; reason: string } | undefined;
    for (const [key, cuts] of this.cuts) {
      for (const { from, until } of cuts) {
        const { atMs, timeoutMs } = this.deadlineOf(from);
        if (atMs >= (until ?? Infinity) || (first && first.atMs <= atMs)) continue;
        const reason = `link ${this.nameOf(key)} is cut for longer than network.stallTimeoutMs, ${timeoutMs} ms`;
        first = { atMs, reason };
      }
    }
    return first;
  }

  /** What is applied and when, in order. */
  happenings(): Happening[] {
    const all: Happening[] = this.changes.map(({ atMs, ...change }, i) => ({
      seconds: atMs / 1000,
      kind: 'network',
      detail: `set ${inWords(change).slice(0, 300)}`,
      network: this.networkPhases[i + 1].network,
    }));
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
