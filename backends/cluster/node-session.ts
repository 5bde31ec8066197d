import type { WebSocket } from 'ws';
import { encodeToNode, type wire } from '../../proto/codec.js';
import type { Liveness } from '../../system/liveness.js';

/** A node's connection ended under a request. The node may come back. */
export class Disconnected extends Error {}

const PING_WAIT_MS = 2000;
/** Nodes report several times in this. */
const RESPONSIVE_MS = 750;
/** A connection that has lasted this long is no longer taken for one of many that break at once. */
const SETTLED_MS = 2000;

/** A registered node, for as long as one connection lasts. */
export class NodeSession {
  readonly name: string;
  private readonly pending = new Map<
    number,
    { resolve(reply: wire.Reply): void; reject(error: unknown): void }
  >();
  private requests = 0;
  private readonly joinedMs = performance.now();
  /** Whether anything has come since its registration. */
  heard = false;

  constructor(
    readonly registration: wire.Registration,
    readonly socket: WebSocket,
    private readonly liveness: Liveness,
    /** That of its heartbeat thread, if it has one. */
    private readonly heartbeat: () => Liveness | undefined,
  ) {
    this.name = registration.name;
    socket.once('close', () => this.abandon(new Disconnected(`node ${this.name} disconnected`)));
  }

  /** Since its event loop was last heard from. */
  get silentMs(): number {
    return this.liveness.silentMs;
  }

  /** It is false while the node is deep in a gradient, and so cannot tend its links. */
  get responsive(): boolean {
    return this.silentMs < RESPONSIVE_MS;
  }

  /** Since any sign of life. */
  get absentMs(): number {
    return Math.min(this.silentMs, this.heartbeat()?.silentMs ?? Infinity);
  }

  get settled(): boolean {
    return this.heard || performance.now() - this.joinedMs > SETTLED_MS;
  }

  answersPing(): Promise<boolean> {
    const { socket } = this;
    return new Promise((resolve) => {
      const answer = (alive: boolean) => {
        clearTimeout(timer);
        socket.off('pong', yes).off('close', no);
        resolve(alive);
      };
      const [yes, no] = [() => answer(true), () => answer(false)];
      const timer = setTimeout(
        () => answer((this.heartbeat()?.silentMs ?? Infinity) < PING_WAIT_MS / 2),
        PING_WAIT_MS,
      );
      socket.on('pong', yes).on('close', no).ping();
    });
  }

  send(message: wire.IToNode): void {
    this.socket.send(encodeToNode(message));
  }

  request(request: wire.IRequest): Promise<wire.Reply> {
    return new Promise((resolve, reject) => {
      if (this.socket.readyState === this.socket.CLOSED)
        throw new Disconnected(`node ${this.name} disconnected`);
      this.pending.set(++this.requests, { resolve, reject });
      this.send({ request: { ...request, id: this.requests } });
    });
  }

  replied(reply: wire.Reply): void {
    this.pending.get(reply.id)?.resolve(reply);
    this.pending.delete(reply.id);
  }

  /** Gives up on every request that it has not answered. */
  abandon(reason: unknown): void {
    for (const { reject } of this.pending.values()) reject(reason);
    this.pending.clear();
  }
}
