import type { Notice } from '../core/agent/protocol.js';
import type { wire } from '../proto/codec.js';
import { Connection } from './connection.js';
import type { LinkScope } from './frames.js';

/** More than pings and heartbeats come to in a tick. */
const IDLE_BYTES = 256;

/**
 * Under `neighbourTimeoutMs`: ends a link's connection once the neighbour has really been silent, and tells
 * the agent of a new one only once the neighbour is heard on it.
 */
export class SilenceWatch {
  /** From the neighbour's heartbeat thread, which speaks while a gradient holds up the rest of its node. */
  readonly heartbeats: Connection;
  /** How often the connection has been opened. */
  openings = 0;
  /** Counted in ticks, so that a pause of this node is not held against the neighbour. */
  private silentMs = Infinity;
  private bytesRead = 0;
  private announced = false;

  constructor(
    private readonly connection: Connection,
    scope: LinkScope,
    private readonly timeoutMs: number,
    private readonly tell: (kind: 'opened' | 'closed') => void,
    onHeartbeats: () => void,
  ) {
    this.heartbeats = new Connection(scope, {
      message: () => {
        this.silentMs = 0;
        connection.excuse();
      },
      opened: onHeartbeats,
    });
    connection.patienceMs = Math.max(connection.patienceMs, 2 * timeoutMs);
  }

  opened(): void {
    this.openings++;
    this.closed();
    this.connection.send({ notice: {} });
  }

  closed(): void {
    this.silentMs = Infinity;
    this.announced = false;
    this.tell('closed');
  }

  /** Must be called before the agent gets a message or a notice. */
  heard(notice?: Notice): void {
    this.silentMs = 0;
    // A neighbour that has offered waits, so it is always answered.
    if (this.heartbeats.up || notice?.offer || notice?.leftAt != null) this.announce();
  }

  private announce(): void {
    if (this.announced) return;
    this.announced = true;
    this.tell('opened');
  }

  /** Before the run starts, a neighbour that has yet to be heard is not silent. */
  tick(ms: number, started: boolean): void {
    const { connection } = this;
    const { bytesRead } = connection;
    connection.send({ notice: {} });
    // On a slow link one frame can take longer than the timeout, and heartbeats queue behind it.
    const receiving = bytesRead > this.bytesRead + IDLE_BYTES;
    this.bytesRead = bytesRead;
    this.silentMs = receiving || !started ? ms : this.silentMs + ms;
    if (this.silentMs === Infinity || this.silentMs <= this.timeoutMs) return;
    connection.drop('it was silent for longer than neighbourTimeoutMs');
  }

  report(report: wire.ILinkReport, started: boolean, inUse: boolean): wire.ILinkReport {
    const { up } = this.heartbeats;
    const error = report.up && !up ? "the other node's heartbeats do not arrive" : report.error;
    return { ...report, error, up: report.up && (started ? inUse : up) };
  }
}
