import type { LiveAgent, Notice } from '../core/agent/protocol.js';
import type { Neighbourhood, RunSettings } from '../core/agent/settings.js';
import { HEARTBEAT_PATH, type wire } from '../proto/codec.js';
import { sameSecret } from '../system/digest.js';
import type { RealTimeDriver } from '../system/real-time.js';
import type { Trust } from '../system/route.js';
import { Connection, type Target } from './connection.js';
import type { LinkMessage, LinkScope } from './frames.js';
import type { HeartbeatTask } from './link-heartbeat.js';
import { SilenceWatch } from './silence-watch.js';

/** Heartbeats in one timeout, and the longest time between two. */
const BEATS = 8;
const LONGEST_BEAT_MS = 100;

export interface LinkOptions {
  assignment: wire.Assignment;
  settings: RunSettings;
  neighbourhood: Neighbourhood;
  agent: LiveAgent;
  trust: Trust;
  heartbeatThread(task: HeartbeatTask): void;
}

/** The sockets of an agent's edges. What they carry, and what becomes of them, is delivered to the agent. */
export class Links {
  readonly connections: Connection[];
  private readonly scope: LinkScope;
  private peers: wire.IPeer[];
  /** Under `neighbourTimeoutMs`. */
  private readonly watches: SilenceWatch[] = [];
  private readonly beats?: Pick<HeartbeatTask, 'everyMs' | 'board'> & { timer: NodeJS.Timeout };

  constructor(
    private readonly options: LinkOptions,
    private readonly driver: RealTimeDriver,
    /** This is called whenever a socket opens and all links are then up. */
    private readonly onAllUp: () => void,
  ) {
    const { assignment, settings } = options;
    const timeoutMs = settings.algorithm.neighbourTimeoutMs;
    this.peers = assignment.peers;
    this.scope = { attempt: assignment.attempt, exchanges: settings.exchanges };
    this.connections = this.peers.map((_, j) => this.connectionTo(j));
    if (!timeoutMs) return;
    this.watches = this.connections.map((connection, j) => {
      const tell = (kind: 'opened' | 'closed') => driver.deliver({ kind, j });
      return new SilenceWatch(connection, this.scope, timeoutMs, tell, () => this.review());
    });
    const everyMs = Math.min(LONGEST_BEAT_MS, Math.ceil(timeoutMs / BEATS));
    const board = new Float64Array(new SharedArrayBuffer(8 * (1 + this.peers.length)));
    const timer = setInterval(() => {
      board[0]++;
      this.watches.forEach((watch, j) => {
        board[1 + j] = watch.openings;
        watch.tick(everyMs, driver.started);
      });
    }, everyMs);
    this.beats = { everyMs, board, timer };
  }

  private connectionTo(j: number): Connection {
    const { driver } = this;
    return new Connection(this.scope, {
      message: (message: LinkMessage) => {
        // A field that did not come must be absent, and not have protobuf's default.
        const notice = (message.notice && { ...message.notice }) as Notice;
        if (this.beats) this.watches[j].heard(notice);
        if (message.notice) driver.deliver({ kind: 'notice', j, notice });
        else driver.deliver({ kind: 'message', j, packet: message });
      },
      opened: () => {
        if (this.beats) this.watches[j].opened();
        else for (const kind of ['closed', 'opened'] as const) driver.deliver({ kind, j });
        this.review();
      },
      closed: () => (this.beats ? this.watches[j].closed() : driver.deliver({ kind: 'closed', j })),
    });
  }

  private review(): void {
    if (this.connections.every(({ up }) => up)) this.onAllUp();
  }

  /** The lower-numbered agent of an edge opens its connection. */
  private dials(j: number): boolean {
    const { index, neighbours } = this.options.neighbourhood;
    return index < neighbours[j].index;
  }

  private targetOf(j: number, path = ''): Target {
    const { address, secret } = this.peers[j] as wire.Peer;
    return { address: address && address + path, secret, ...this.options.trust };
  }

  connect(peers: wire.IPeer[]): void {
    this.peers = peers;
    this.connections.forEach((connection, j) => this.dials(j) && connection.dial(this.targetOf(j)));
    this.tellHeartbeats(
      this.scope.attempt,
      peers.map((_, j) => this.targetOf(j, HEARTBEAT_PATH)),
    );
    this.review();
  }

  private tellHeartbeats(attempt: number, targets: Target[]): void {
    if (!this.beats) return;
    const { everyMs, board } = this.beats;
    this.options.heartbeatThread({ attempt, targets, everyMs, board });
  }

  /** The connection that a secret is the key to. */
  admit(secret: string, path: string): Connection | undefined {
    const j = this.peers.findIndex((it) => it.secret && sameSecret(it.secret, secret));
    if (j < 0) return undefined;
    if (this.beats && path === HEARTBEAT_PATH) return this.watches[j].heartbeats;
    return this.dials(j) ? undefined : this.connections[j];
  }

  report(): wire.ILinkReport[] {
    const { agent } = this.options;
    const [totals] = agent.linkTotals();
    return this.connections.map((connection, j) => {
      const { inUse, ...status } = agent.linkStatus(j);
      const report = { ...connection.report(), ...status, ...totals[j] };
      return this.watches.at(j)?.report(report, this.driver.started, inUse) ?? report;
    });
  }

  close(): void {
    clearInterval(this.beats?.timer);
    for (const connection of this.connections) connection.close();
    for (const { heartbeats } of this.watches) heartbeats.close();
    this.tellHeartbeats(0, []);
  }
}
