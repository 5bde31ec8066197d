import { EventLog, type LogPart } from './event-log.js';

/** The whole logs of a run's agents, put together from parts that may come twice and from several nodes. */
export class RunLogs {
  /** By agent, and then by incarnation. */
  private readonly logs: EventLog[][] = [];

  private readonly stored = new Map<EventLog, number>();

  private log(agent: number, incarnation: number): EventLog {
    return ((this.logs[agent] ??= [])[incarnation] ??= new EventLog(agent, incarnation));
  }

  private get all(): EventLog[] {
    return this.logs.flat();
  }

  /** A part beyond a gap is ignored, since its node sends it again. */
  add(part: LogPart): void {
    this.log(part.agent, part.incarnation).merge(part);
  }

  /** Gives a log for each of the agents' incarnations. */
  of(incarnations: unknown[][]): Uint8Array[][] {
    return incarnations.map((own, k) => own.map((_, n) => this.log(k, n).part().bytes));
  }

  storedLength(agent: number, incarnation: number): number {
    return this.stored.get(this.logs[agent]?.[incarnation]) ?? 0;
  }

  /** Gives how much of each of an agent's logs is stored. */
  lengthsOf(agent: number): number[] {
    return Array.from(this.logs[agent] ?? [], (_, n) => this.storedLength(agent, n));
  }

  get unstored(): LogPart[] {
    return this.all.map((it) => it.part(this.stored.get(it))).filter(({ bytes }) => bytes.length);
  }

  markStored(): void {
    for (const log of this.all) this.stored.set(log, log.end);
  }

  /** Whether an agent has stopped logging, so that the run cannot be replayed. */
  reach(limit = Infinity): boolean {
    return this.all.some(({ end }) => end >= limit);
  }
}
