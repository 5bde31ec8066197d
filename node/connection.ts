import { randomUUID } from 'node:crypto';
import type { ClientRequest } from 'node:http';
import type { wire } from '../proto/codec.js';
import { bearer, isLoopback } from '../system/http.js';
import { isUnproven, linkKey, requiring } from '../system/keyed-tls.js';
import { backOffMs, Liveness } from '../system/liveness.js';
import type { Trust } from '../system/route.js';
import { Reassembler, sendMessage, type LinkMessage, type LinkScope } from './frames.js';
import { dialSocket } from './link-handshake.js';
import type { LinkSocket } from './link-socket.js';

/** A link that answers no ping for this long is opened anew: TCP's own retries take far longer. */
const SILENCE_MS = 4000;
/** And from this long it is reported as down. */
const DOUBT_MS = 1000;
/** In the address of a node that proves itself by the edge's secret, and not by a certificate. */
export const KEYED_PATH = '/keyed';

/** Names a socket, so that both ends' reports of it can be matched. */
export const SOCKET_ID_HEADER = 'peergrad-socket';

export interface ConnectionEvents {
  /** A payload is valid until this returns. If it throws, the socket is dropped and opened anew. */
  message: (message: LinkMessage) => void;
  opened(): void;
  closed?(): void;
}

export interface Target extends Trust {
  address: string;
  secret: string;
}

/** Carries whole messages over an edge's one WebSocket, which is opened again whenever it breaks. */
export class Connection {
  /** Why it last failed. */
  error = '';
  patienceMs = SILENCE_MS;
  private target?: Target;
  private socket?: LinkSocket;
  private socketId = '';
  /** The frames that were given to this socket. */
  private sent = 0;
  private liveness?: Liveness;
  /** The handshake that is under way. */
  private dialling?: ClientRequest;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private closed = false;
  private readonly reassembler: Reassembler;

  constructor(
    private readonly scope: LinkScope,
    private readonly events: ConnectionEvents,
  ) {
    this.reassembler = new Reassembler(scope, events.message);
  }

  get up(): boolean {
    return this.socket !== undefined && this.liveness!.silentMs < DOUBT_MS;
  }

  get bytesRead(): number {
    return this.socket?.stream.bytesRead ?? 0;
  }

  /** The connection's share of a link's report. */
  report(): wire.ILinkReport {
    const { frames, transitMs, progress } = this.reassembler;
    return { up: this.up, error: this.error, socketId: this.socketId, frames, transitMs, progress };
  }

  /** Does nothing while there is no socket. The payload may be overwritten once this returns. */
  send(message: LinkMessage): void {
    if (this.socket) this.sent += sendMessage(this.socket, this.scope, message);
  }

  /** Opens it, and keeps it open. A later target serves from the next try on. */
  dial(target: Target): void {
    const moved = target.address !== this.target?.address;
    if (!target.address) return;
    const { protocol, hostname } = new URL(target.address);
    if (protocol === 'ws:' && !target.plain && !isLoopback(hostname)) {
      this.error = 'it has no TLS: give --plain-http to both nodes, or to neither';
      return;
    }
    this.target = target;
    if (!moved) return;
    this.failures = 0;
    if (this.socket) this.drop('the connection was closed');
    else if (this.dialling) this.dialling.destroy();
    else this.open();
  }

  private open(): void {
    const { address, secret, ca } = this.target!;
    clearTimeout(this.retry);
    const keyed = new URL(address).pathname.startsWith(KEYED_PATH);
    const id = randomUUID();
    const options = {
      ...(keyed ? requiring(linkKey(secret)) : { ca }),
      headers: { ...bearer(secret), [SOCKET_ID_HEADER]: id },
      timeout: SILENCE_MS,
    };
    const request = dialSocket(address, options, (socket) => {
      this.dialling = undefined;
      this.adopt(socket, id);
    });
    this.dialling = request.on('error', (error: NodeJS.ErrnoException) => {
      if (this.dialling !== request) return;
      this.dialling = undefined;
      this.error =
        keyed && isUnproven(error)
          ? "it did not prove that it has this edge's secret"
          : error.message || String(error.code);
      this.openLater();
    });
  }

  private openLater(): void {
    if (this.closed || !this.target) return;
    this.retry = setTimeout(() => this.open(), backOffMs(this.failures++, 1000));
  }

  /** Takes an open socket, in place of any that the other end has given up on. */
  adopt(socket: LinkSocket, id: string): void {
    this.socket?.terminate();
    if (this.closed) return socket.terminate();
    const drop = (error: string) => this.socket === socket && this.drop(error);
    this.socket = socket;
    this.socketId = id;
    this.sent = 0;
    this.failures = 0;
    this.error = '';
    const onSilence = (silentMs: number) => {
      if (silentMs >= this.patienceMs) drop('it answered no ping');
    };
    this.liveness = new Liveness(socket, socket.stream, onSilence, () => `sent=${this.sent}`);
    let received = 0;
    // Damage to a frame's header can make it vanish and leave the rest of the stream sound.
    socket.on('ping', (data: Buffer) => {
      const [, sent] = /^sent=(\d+)$/.exec(data.toString()) ?? [];
      if (sent && Number(sent) > received) drop('a frame was lost on its way');
    });
    socket.on('close', drop);
    socket.onMessage = (bytes, start, end) => {
      received++;
      this.reassembler.take(bytes, start, end);
    };
    this.reassembler.restart();
    this.events.opened();
  }

  /** Ends the socket that it has, so that another is opened. */
  drop(error: string): void {
    const { socket } = this;
    if (!socket) return;
    this.socket = undefined;
    this.error = error;
    socket.terminate();
    this.openLater();
    if (!this.closed) this.events.closed?.();
  }

  /** The other end is known to be busy, so its silence does not count. */
  excuse(): void {
    if (this.liveness) this.liveness.silentMs = 0;
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.retry);
    this.dialling?.destroy();
    this.socket?.terminate();
  }
}
