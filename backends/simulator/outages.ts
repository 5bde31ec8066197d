/** Who is absent when, where cuts set off `neighbourTimeoutMs` in virtual time. No iterate has a part in it. */
import { firstLife, Spells } from '../../core/absence/spells.js';
import type { AbsenceRecord, Life } from '../../core/absence/types.js';
import { lastIteration, type Neighbourhood, type RunSettings } from '../../core/agent/settings.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { afterBatches, Link, type AgentConditions } from '../../core/network/link.js';
import type { Workload } from './workload.js';

/** One end of a link. */
interface End {
  agent: Timeline;
  j: number;
  link: Link;
  other: End;
  /** For the two rounds that can be under way: which one a message is of, when it arrives, and after how long. */
  rounds: number[];
  arrivals: number[];
  heldMs: number[];
}

/** An agent without its numbers. */
interface Timeline {
  k: number;
  life: Life;
  spells: Spells;
  ends: End[];
  clockMs: number;
  state: 'between' | 'computing' | 'exchanging';
  nextSample: number;
}

type LinkEvent = { atMs: number; end: End; up: boolean };

/** A link is given up once a cut has silenced one direction for the timeout, until neither is cut. */
function eventsOf(end: End, timeoutMs: number): LinkEvent[] {
  const links = [end.link, end.other.link];
  const cuts = links.flatMap(({ conditions }) => conditions.cuts).sort((a, b) => a.from - b.from);
  const events: LinkEvent[] = [];
  let upMs = 0;
  for (const { from, until } of cuts) {
    const atMs = from + timeoutMs;
    if (from < upMs || atMs >= (until ?? Infinity)) continue;
    upMs = atMs;
    for (let before = -1; upMs !== before;) {
      before = upMs;
      for (const link of links) upMs = link.openAt(upMs);
    }
    events.push(
      { atMs, end, up: false },
      ...(upMs < Infinity ? [{ atMs: upMs, end, up: true }] : []),
    );
  }
  return events;
}

export class Outages {
  private readonly agents: Timeline[];
  private readonly last: number;
  private readonly samples: { seconds: number; lives: number[] }[];

  constructor(
    private readonly settings: RunSettings,
    neighbourhoods: Neighbourhood[],
    private readonly conditions: AgentConditions[],
    /** By agent. */
    private readonly workloads: Workload[],
  ) {
    this.last = lastIteration(settings);
    this.samples = settings.samples.map((it) => ({
      seconds: 0,
      lives: neighbourhoods.map(() => (it === 0 ? 0 : -1)),
    }));
    this.agents = neighbourhoods.map(({ neighbours: { length } }, k) => {
      const life = firstLife(length);
      const spells = new Spells(length, life.spells);
      return { k, life, spells, ends: [], clockMs: 0, state: 'between', nextSample: 1 };
    });
    const met = neighbourhoods.map(() => 0);
    for (const agent of this.agents) {
      neighbourhoods[agent.k].neighbours.forEach(({ index: l }, j) => {
        const link = new Link(conditions[agent.k].links[j], settings.seed, agent.k, l);
        const end = { agent, j, link, rounds: [-1, -1], arrivals: [0, 0], heldMs: [0, 0] } as End;
        agent.ends.push(end);
        // Neighbours are in agent order, so each agent's come up in its own order.
        const other = this.agents[l].ends[met[l]++];
        if (l < agent.k) [end.other, other.other] = [other, end];
      });
    }
  }

  /** By agent, to each neighbour. */
  get counts() {
    return this.agents.map(({ ends }) => ends.map(({ link }) => link.counts));
  }

  /** Goes on until all have ended, or one has been absent for the stall timeout. */
  async play(
    deadlineOf: (sinceMs: number) => { atMs: number; timeoutMs: number },
    maybeYield: MaybeYield,
  ) {
    const { agents, settings } = this;
    const events = agents
      .flatMap(({ k, ends }) => ends.filter(({ other }) => k < other.agent.k))
      .flatMap((end) => eventsOf(end, settings.neighbourTimeoutMs!))
      .sort((a, b) => a.atMs - b.atMs);
    /** For those with no link: since when. */
    const absent = new Map<Timeline, number>();
    for (let i = 0; ;) {
      const eventMs = events[i]?.atMs ?? Infinity;
      const [longest, sinceMs] = absent.entries().next().value ?? [undefined, Infinity];
      const { atMs: deadlineMs, timeoutMs } = deadlineOf(sinceMs);
      const atMs = Math.min(eventMs, deadlineMs);
      await this.advanceTo(atMs, maybeYield);
      if (agents.every((it) => this.hasEnded(it))) return { record: this.record(agents) };
      if (longest && atMs < eventMs) {
        absent.delete(longest);
        if (this.hasEnded(longest)) continue;
        const present = agents.filter((it) => it !== longest && !absent.has(it));
        return { record: this.record(present), stall: { k: longest.k, atMs, timeoutMs } };
      }
      const { end, up } = events[i++];
      this.change([end, end.other], up, atMs);
      for (const { agent } of [end, end.other]) {
        if (up) absent.delete(agent);
        else if (!agent.ends.some(({ j }) => agent.spells.open(j))) absent.set(agent, atMs);
      }
    }
  }

  private hasEnded({ life }: Timeline): boolean {
    return life.reached >= this.last;
  }

  private change(ends: End[], up: boolean, atMs: number): void {
    const unsent = ends.map(
      ({ agent }) => agent.life.reached + Number(agent.state === 'exchanging'),
    );
    ends.forEach(({ agent, j, rounds }, i) => {
      const { spells, life } = agent;
      if (up) {
        spells.offer(j, unsent[i]);
        spells.agree(j, { life: 0, round: unsent[1 - i] }, atMs / 1000);
      } else spells.giveUp(j, unsent[i], life.reached, atMs / 1000);
      rounds.fill(-1);
      agent.clockMs = Math.max(agent.clockMs, atMs);
    });
  }

  private async advanceTo(untilMs: number, maybeYield: MaybeYield): Promise<void> {
    for (let moved = true; moved;) {
      moved = false;
      for (const agent of this.agents) if (this.step(agent, untilMs)) moved = true;
      const pause = maybeYield();
      if (pause) await pause;
    }
  }

  /** False if the agent can do nothing by that time. */
  private step(agent: Timeline, untilMs: number): boolean {
    const { life, spells } = agent;
    if (this.hasEnded(agent) || agent.clockMs > untilMs) return false;
    if (agent.state === 'exchanging') return this.receive(agent, untilMs);
    const round = spells.nextRound(life.reached);
    if (agent.state === 'computing') {
      // Its links may have gone while it was computing.
      if (round === life.reached) this.send(agent);
      agent.state = round === life.reached ? 'exchanging' : 'between';
      return true;
    }
    if (round === undefined) return false;
    life.reached = Math.min(round, this.last);
    while (this.settings.samples[agent.nextSample] <= round) agent.nextSample++;
    if (this.hasEnded(agent)) return true;
    const batches = 1 + (this.workloads[agent.k].furtherBatches[round] ?? 0);
    agent.clockMs = afterBatches(this.conditions[agent.k], agent.clockMs, batches);
    agent.state = 'computing';
    return true;
  }

  private send({ k, life: { reached: round }, ends, spells, clockMs }: Timeline): void {
    for (const { j, link, other } of ends) {
      if (!spells.at(j, round)) continue;
      const arrival = link.openAt(link.due(clockMs, this.workloads[k].bytes));
      other.rounds[round & 1] = round;
      other.arrivals[round & 1] = arrival;
      other.heldMs[round & 1] = arrival - clockMs;
    }
  }

  private receive(agent: Timeline, untilMs: number): boolean {
    const { life, ends, spells } = agent;
    const round = life.reached;
    const heard = ends.filter(({ j }) => spells.open(j) && spells.open(j)!.first <= round);
    let readyMs = agent.clockMs;
    for (const { rounds, arrivals } of heard)
      readyMs = Math.max(readyMs, rounds[round & 1] === round ? arrivals[round & 1] : Infinity);
    if (readyMs > untilMs || readyMs === Infinity) return false;
    for (const { other, heldMs } of heard) other.link.passed(heldMs[round & 1]);
    [agent.clockMs, agent.state] = [readyMs, 'between'];
    if (++life.reached === this.settings.samples[agent.nextSample]) {
      const sample = this.samples[agent.nextSample++];
      sample.lives[agent.k] = 0;
      sample.seconds = Math.max(sample.seconds, readyMs / 1000);
    }
    return true;
  }

  /** With the samples that none of the `present` agents can still add to. */
  private record(present: Timeline[]): AbsenceRecord {
    const passed = (present.length > 0 ? present : this.agents).map((it) => it.nextSample);
    return {
      lives: this.agents.map(({ life }) => [life]),
      samples: this.samples.slice(
        0,
        passed.reduce((a, b) => Math.min(a, b)),
      ),
    };
  }
}
