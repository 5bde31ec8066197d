import type { DelayLaw } from './delay-schema.js';
import type { ComputeTime, Loss } from './schema.js';
import { Random } from '../random.js';
import { drawDelay, meanDelay } from './delay.js';
import { lossChance } from './loss.js';

/** Times are milliseconds from the start of the run. */
export interface LinkPhase {
  atMs: number;
  delay: DelayLaw;
  loss: Loss;
  bandwidthMbps?: number;
}

/** One direction of an edge, over a whole run. Plain JSON. */
export interface LinkConditions {
  /** In order; the first is at 0. */
  phases: LinkPhase[];
  /** In order and apart. `until` is null for a cut that no change has healed yet. */
  cuts: { from: number; until: number | null }[];
  /** These are the cuts of the opposite direction, if it has any. */
  reverseCuts?: LinkConditions['cuts'];
}

/** What one agent's driver injects. */
export interface AgentConditions {
  /** To each neighbour. */
  links: LinkConditions[];
  pace: { atMs: number; computeMs: ComputeTime }[];
  /** When the last live change was made. It cuts short the waits that are under way. */
  changedMs?: number;
}

/** Sums over the messages that a link has carried. */
export interface LinkCounts {
  messages: number;
  lost: number;
  askedMs: number;
  /** From the send until the link let it go. */
  heldMs: number;
}

/** How much a link has been used so far, as a mean over trials. */
export interface LinkUse {
  /** The rounds in which the agent sent on it. */
  sent: number;
  /** The share of iterations in which it used the neighbour's message. */
  heard: number;
}

/** An agent's end of a link. */
export interface LinkTotals extends LinkCounts {
  /** It is unset where every link is used in every round. */
  use?: LinkUse;
  /** In an asynchronous run: the mean time from the arrival of the neighbour's messages to their use. */
  sinceArrivalMs?: number;
}

export function inForce<T extends { atMs: number }>(phases: T[], now: number): T {
  let i = phases.length - 1;
  while (i > 0 && phases[i].atMs > now) i--;
  return phases[i];
}

/** `network.stallTimeoutMs` from a moment on. */
export interface StallTimeout {
  atMs: number;
  timeoutMs: number;
}

/** When a wait that began then has outlasted the stall timeout in force. */
export function deadlineOf(timeouts: StallTimeout[], sinceMs: number): StallTimeout {
  const deadlines = timeouts.map(({ atMs, timeoutMs }) => ({
    atMs: Math.max(atMs, sinceMs + timeoutMs),
    timeoutMs,
  }));
  return deadlines.find(({ atMs }, i) => atMs < timeouts[i + 1]?.atMs) ?? deadlines.at(-1)!;
}

export const INSTANT: LinkConditions = {
  phases: [{ atMs: 0, delay: { kind: 'constant', ms: 0 }, loss: 0 }],
  cuts: [],
};

/** Whether every message arrives as it is sent. */
export const isInstant = ({ phases, cuts }: LinkConditions) =>
  cuts.length === 0 &&
  phases.every(
    ({ delay, loss, bandwidthMbps }) =>
      delay.kind === 'constant' && delay.ms === 0 && !loss && !bandwidthMbps,
  );

/** How the cuts of a link's two directions stand, and when one next ends or has lasted for the timeout. */
export function cutsAt({ cuts, reverseCuts = [] }: LinkConditions, timeoutMs: number, now: number) {
  let [isCut, hasTimedOut, dueAt] = [false, false, Infinity];
  for (const { from, until } of [...cuts, ...reverseCuts]) {
    const end = until ?? Infinity;
    const timeout = from + timeoutMs;
    isCut ||= from <= now && now < end;
    hasTimedOut ||= timeout <= now && now < end;
    if (end > now) dueAt = Math.min(dueAt, timeout > now ? Math.min(timeout, end) : end);
  }
  return { isCut, hasTimedOut, dueAt };
}

/** Even a link with no delay takes this long to notice a loss. */
const LEAST_TIMEOUT_MS = 1;

/** The seeded laws of one direction of an edge, the same under both engines. */
export class Link {
  readonly counts: LinkCounts = { messages: 0, lost: 0, askedMs: 0, heldMs: 0 };
  conditions!: LinkConditions;
  isInstant = false;
  private stream?: Random;
  /** Until then its bandwidth is taken. */
  busyUntil = 0;
  private lastLost = false;
  private phase?: LinkPhase;
  /** Of the last message: the mean of its law, and what was drawn from that. */
  meanMs = 0;
  delayMs = 0;

  constructor(
    conditions: LinkConditions,
    private readonly seed: number,
    private readonly from: number,
    private readonly to: number,
  ) {
    this.change(conditions);
  }

  change(conditions: LinkConditions): void {
    this.conditions = conditions;
    this.isInstant = isInstant(conditions);
  }

  /** Seeding takes long, and most links never draw. */
  private get random(): Random {
    return (this.stream ??= new Random([this.seed, 'network', this.from, this.to]));
  }

  /** When a message sent now is due, cuts aside. Its delay counts from the send, so delays overlap. */
  due(now: number, bytes: number): number {
    const phase = inForce(this.conditions.phases, now);
    if (phase !== this.phase) this.meanMs = meanDelay(phase.delay);
    this.phase = phase;
    const { delay, loss, bandwidthMbps } = phase;
    const onWire = bandwidthMbps ? bytes / (125 * bandwidthMbps) : 0;
    let time = now;
    if (onWire > 0) time = this.busyUntil = Math.max(now, this.busyUntil) + onWire;
    while (
      loss !== 0 &&
      (this.lastLost = this.random.uniform() < lossChance(loss, this.lastLost))
    ) {
      this.counts.lost++;
      time += Math.max(LEAST_TIMEOUT_MS, 2 * this.meanMs) + onWire;
      this.busyUntil += onWire;
    }
    return (
      time + (this.delayMs = delay.kind === 'constant' ? delay.ms : drawDelay(delay, this.random))
    );
  }

  /** The first moment from `time` on at which the link is not cut. */
  openAt(time: number): number {
    for (const { from, until } of this.conditions.cuts) {
      if (from <= time && time < (until ?? Infinity)) return until ?? Infinity;
    }
    return time;
  }

  /** Counts a message that the link has let go. */
  passed(heldMs: number, askedMs = this.meanMs): void {
    this.counts.messages++;
    this.counts.askedMs += askedMs;
    this.counts.heldMs += heldMs;
  }
}
