import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { WebSocket, type ClientOptions } from 'ws';
import { messageOf } from '../core/errors.js';
import { MAX_LINK_FRAME_BYTES, type wire } from '../proto/codec.js';
import { bearer, isLoopback } from '../system/http.js';
import { isUnproven, linkKey, requiring } from '../system/keyed-tls.js';
import { backOffMs, Liveness, SOCKET_OPTIONS } from '../system/liveness.js';
import type { Trust } from '../system/route.js';
import { framesOf, Reassembler, type LinkMessage, type LinkScope } from './frames.js';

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
  message(message: LinkMessage): void;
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
  private socket?: WebSocket;
  private socketId = '';
  /** The frames that were given to this socket. */
  private sent = 0;
  private stream?: Socket;
  private liveness?: Liveness;
  private dialling?: WebSocket;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private closed = false;
  private readonly reassembler: Reassembler;

  constructor(
    private readonly scope: LinkScope,
    private readonly events: ConnectionEvents,
  ) {
    this.reassembler = new Reassembler(scope, (message) => events.message(message));
  }

  get up(): boolean {
    return this.socket !== undefined && this.liveness!.silentMs < DOUBT_MS;
  }

  get bytesRead(): number {
    return this.stream?.bytesRead ?? 0;
  }

  /** The connection's share of a link's report. */
  report(): wire.ILinkReport {
    const { frames, transitMs, progress } = this.reassembler;
    return { up: this.up, error: this.error, socketId: this.socketId, frames, transitMs, progress };
  }

  /** Does nothing while there is no socket. The payload may be overwritten once this returns. */
  send(message: LinkMessage): void {
    const { socket } = this;
    if (socket?.readyState !== WebSocket.OPEN) return;
    const frames = framesOf(this.scope, message);
    for (const frame of frames) socket.send(frame);
    this.sent += frames.length;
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
    if (moved) this.failures = 0;
    if (!this.dialling || (moved && this.dialling.readyState === WebSocket.CLOSED)) this.open();
    else if (moved) this.dialling.terminate();
  }

  private open(): void {
    const { address, secret, ca } = this.target!;
    clearTimeout(this.retry);
    const keyed = new URL(address).pathname.startsWith(KEYED_PATH);
    const id = randomUUID();
    const socket = new WebSocket(address, {
      ...SOCKET_OPTIONS,
      ...(keyed ? requiring(linkKey(secret)) : { ca }),
      headers: { ...bearer(secret), [SOCKET_ID_HEADER]: id },
      maxPayload: MAX_LINK_FRAME_BYTES,
      handshakeTimeout: SILENCE_MS,
      // Masks guard proxies against browsers' scripts. Here they would only cost a pass over every
      // byte, and `ws` would write them into a frame that other neighbours share.
      generateMask: (mask: Buffer) => mask.writeUInt32LE(0),
    } as ClientOptions);
    this.dialling = socket;
    socket.on('error', (error: NodeJS.ErrnoException) => {
      this.error =
        keyed && isUnproven(error)
          ? "it did not prove that it has this edge's secret"
          : error.message || String(error.code);
    });
    socket.once('upgrade', (response) =>
      socket.once('open', () => this.adopt(socket, response.socket, id)),
    );
    socket.once('close', () => {
      if (this.closed || this.dialling !== socket) return;
      this.retry = setTimeout(() => this.open(), backOffMs(this.failures++, 1000));
    });
  }

  /** Takes an open socket, in place of any that the other end has given up on. */
  adopt(socket: WebSocket, stream: Socket, id: string): void {
    this.socket?.terminate();
    if (this.closed) return socket.terminate();
    const drop = (error: string) =>
      this.socket === socket ? this.drop(error) : socket.terminate();
    this.socket = socket;
    this.socketId = id;
    this.sent = 0;
    this.stream = stream;
    this.failures = 0;
    this.error = '';
    const onSilence = (silentMs: number) => {
      if (silentMs >= this.patienceMs) drop('it answered no ping');
    };
    this.liveness = new Liveness(socket, stream, onSilence, () => `sent=${this.sent}`);
    let received = 0;
    // Damage to a frame's header can make it vanish and leave the rest of the stream sound.
    socket.on('ping', (data) => {
      const [, sent] = /^sent=(\d+)$/.exec(data.toString()) ?? [];
      if (sent && Number(sent) > received) drop('a frame was lost on its way');
    });
    socket.on('error', (error) => drop(error.message));
    socket.on('close', () => drop('the connection was closed'));
    socket.on('message', (frame: Buffer) => {
      received++;
      try {
        if (this.socket === socket) this.reassembler.take(frame);
      } catch (error) {
        drop(messageOf(error));
      }
    });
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
    if (!this.closed) this.events.closed?.();
  }

  /** The other end is known to be busy, so its silence does not count. */
  excuse(): void {
    if (this.liveness) this.liveness.silentMs = 0;
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.retry);
    this.dialling?.terminate();
    this.socket?.terminate();
  }
}
