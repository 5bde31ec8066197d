import { scheduleIn } from '../../core/schedule/phases.js';
import type { Live } from '../../core/status.js';
import { mean } from '../../core/vector.js';
import type { wire } from '../../proto/codec.js';
import { BackendLost } from '../../runner/backend.js';
import type { Run } from '../../runner/run.js';
import type { NodeSession } from './node-session.js';

/** A node is no longer known to wait once its last report is this old. */
const FRESH_MS = 400;
const ROUNDING_MS = 1e-3;

interface End {
  k: number;
  /** The other end's place among this one's neighbours. */
  j: number;
}

interface Edge {
  /** The first opens the connection. */
  ends: [End, End];
  /** How long it has been down, or has owed a message, since it last carried one. */
  stalledMs: number;
  progress: number;
  /** This has each end's last report of every socket that the edge has had. */
  sockets: Map<string, [Transit?, Transit?]>;
}

type Transit = Pick<wire.LinkReport, 'frames' | 'transitMs'>;

interface Recent {
  askedMs?: number;
  heldMs?: number;
  transitMs?: number;
}

const meanSince = (
  now: wire.LinkReport,
  before: wire.LinkReport | undefined,
  sum: keyof Recent,
) => {
  const count = sum === 'transitMs' ? 'frames' : 'messages';
  const more = now[count] - (before?.[count] ?? 0);
  return more > 0 ? (now[sum] - (before?.[sum] ?? 0)) / more : undefined;
};

/**
 * The mean time on the real network, as half a round trip. The clocks' difference cancels only between the
 * two directions of one socket, since the next may lead to a new process with another clock.
 */
function meanTransitMs({ sockets }: Edge): number | undefined {
  let frames = 0;
  let sumMs = 0;
  for (const [a, b] of sockets.values()) {
    if (!a?.frames || !b?.frames) continue;
    frames += a.frames + b.frames;
    sumMs += ((a.frames + b.frames) * (a.transitMs / a.frames + b.transitMs / b.frames)) / 2;
  }
  return frames > 0 ? Math.max(0, sumMs / frames) : undefined;
}

/** What the nodes say about their links during one attempt. */
export class LinkWatch {
  private readonly edges: Edge[];
  /** The edges are listed by agent, and then by the neighbour's place. */
  private readonly edgesAt: Edge[][];
  private readonly reports: wire.LinkReport[][];
  private readonly recent: Recent[][];
  private readonly reportAgesMs: number[];

  constructor(private readonly run: Run) {
    const { edges, neighbours } = run.plan.graph;
    const end = (k: number, l: number) => ({ k, j: neighbours[k].indexOf(l) });
    this.edges = (run.linked ? edges : []).map(([k, l]) => ({
      ends: [end(k, l), end(l, k)],
      stalledMs: 0,
      progress: 0,
      sockets: new Map(),
    }));
    this.edgesAt = neighbours.map(() => []);
    for (const edge of this.edges) for (const { k, j } of edge.ends) this.edgesAt[k][j] = edge;
    this.reports = neighbours.map(() => []);
    this.recent = neighbours.map(() => []);
    this.reportAgesMs = neighbours.map(() => 0);
  }

  private at({ k, j }: End): wire.LinkReport | undefined {
    return this.reports[k][j];
  }

  private isUp({ ends }: Edge): boolean {
    return ends.every((end) => this.at(end)?.up);
  }

  get allUp(): boolean {
    return this.edges.every((edge) => this.isUp(edge));
  }

  update(k: number, links: wire.ILinkReport[]): void {
    const reports = links as wire.LinkReport[];
    this.recent[k] = reports.map((now, j) => {
      const before = this.at({ k, j });
      const recent = this.recent[k][j];
      const latest = (sum: keyof Recent) => meanSince(now, before, sum) ?? recent?.[sum];
      const sameSocket = now.socketId === before?.socketId;
      return {
        askedMs: latest('askedMs'),
        heldMs: latest('heldMs'),
        transitMs: sameSocket ? latest('transitMs') : meanSince(now, undefined, 'transitMs'),
      };
    });
    this.edgesAt[k].forEach(({ ends, sockets }, j) => {
      if (!reports[j]) return;
      const { socketId, frames, transitMs } = reports[j];
      const pair = sockets.get(socketId) ?? [];
      pair[ends[0].k === k ? 0 : 1] = { frames, transitMs };
      sockets.set(socketId, pair);
    });
    this.reports[k] = reports;
    this.reportAgesMs[k] = 0;
  }

  counts(): Run['links'] {
    const counts: Run['links'] = this.reports.map((links) =>
      links.map(({ messages, lost, askedMs, heldMs, use, sinceArrivalMs }) => ({
        messages,
        lost,
        askedMs,
        heldMs,
        sinceArrivalMs: sinceArrivalMs ?? undefined,
        use: (use as wire.LinkUse | null) ?? undefined,
      })),
    );
    for (const edge of this.edges) {
      const transitMs = meanTransitMs(edge);
      if (transitMs !== undefined)
        for (const { k, j } of edge.ends) counts[k][j].transitMs = transitMs;
    }
    return counts;
  }

  /** The ends that wait for a message which the other end has let go. */
  private owed({ ends }: Edge): End[] {
    return ends.filter((end, i) => {
      const [own, other] = [this.at(end), this.at(ends[1 - i])];
      return own?.awaited && other && other.released > own.sequence;
    });
  }

  /** Throws once a link has stalled for too long while both of its nodes were there. */
  tick(ms: number, sessions: (NodeSession | undefined)[], timeoutMs: number): void {
    for (const edge of this.edges) {
      const progress = edge.ends.reduce((sum, end) => sum + (this.at(end)?.progress ?? 0), 0);
      const [up, owed] = [this.isUp(edge), this.owed(edge)];
      const responsive = edge.ends.every(({ k }) => sessions[k]?.responsive);
      if (progress !== edge.progress || (up && owed.length === 0)) edge.stalledMs = 0;
      else if (responsive && (!up || owed.some(({ k }) => this.reportAgesMs[k] < FRESH_MS)))
        edge.stalledMs += ms;
      edge.progress = progress;
      if (edge.stalledMs <= timeoutMs) continue;
      throw new BackendLost(
        `${this.describe(edge, sessions)} It has carried nothing for longer than network.stallTimeoutMs, ${timeoutMs} ms.`,
      );
    }
    this.reportAgesMs.forEach((_, k, ages) => (ages[k] += ms));
  }

  /** A link that has stalled for more than a moment. */
  trouble(sessions: (NodeSession | undefined)[]): string | undefined {
    const edge = this.edges.find(
      ({ stalledMs, ends }) => stalledMs > 1000 && ends.every(({ k }) => sessions[k]),
    );
    return edge && this.describe(edge, sessions);
  }

  private describe(edge: Edge, sessions: (NodeSession | undefined)[]): string {
    const { ends } = edge;
    const [from, to] = ends.map(({ k }) => sessions[k]);
    const link = ends.map(({ k }) => this.run.neighbourhoods[k].name).join('–');
    const error =
      this.at(ends[0])?.error ||
      (this.isUp(edge) ? 'it connects, but no message arrives' : 'no answer');
    const fault = `link ${link} is down: node ${from?.name} cannot reach node ${to?.name} at ${to?.registration.address} (${error}).`;
    // An address by which messages have come is not the cause.
    if (edge.progress > 0) return fault;
    return `${fault} If its neighbours cannot use that address, start ${to?.name} with --advertise HOST[:PORT].`;
  }

  live(nowMs: number): Live['links'] {
    const { neighbourhoods, conditions, plan } = this.run;
    return this.edges.map((edge) => {
      const [a, b] = edge.ends;
      const recent = edge.ends.map(({ k, j }) => this.recent[k][j] ?? {});
      // An arc has messages in one direction only, but credits in the other.
      const total =
        mean(recent.flatMap(({ heldMs }) => heldMs ?? [])) +
        mean(recent.map(({ transitMs }) => transitMs ?? NaN));
      const asked = [conditions.askedMs(a.k, b.k, nowMs), conditions.askedMs(b.k, a.k, nowMs)];
      // What was measured under another delay says nothing of this one.
      const outdated = recent.some(
        ({ askedMs }, i) => askedMs !== undefined && Math.abs(askedMs - asked[i]) > ROUNDING_MS,
      );
      const comparable = !outdated && this.at(a)?.socketId === this.at(b)?.socketId;
      const heard = edge.ends.map((end) => this.at(end)?.use?.heard ?? 0);
      return {
        ...(scheduleIn(plan.experiment) && { inUse: Math.max(...heard) }),
        between: [neighbourhoods[a.k].name, neighbourhoods[b.k].name],
        askedMs: mean(asked),
        measuredMs: comparable && !Number.isNaN(total) ? Math.max(0, total) : null,
        state: conditions.isCut(a.k, b.k, nowMs) ? 'cut' : this.isUp(edge) ? 'up' : 'down',
      };
    });
  }
}
