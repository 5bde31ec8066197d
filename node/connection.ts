import type { Socket, TcpNetConnectOpts } from 'node:net';
import { WebSocket, type ClientOptions } from 'ws';
import { messageOf } from '../core/errors.js';
import { MAX_LINK_FRAME_BYTES } from '../proto/codec.js';
import { bearer, isLoopback } from '../system/http.js';
import { isUnproven, linkKey, requiring } from '../system/keyed-tls.js';
import { backOffMs, Liveness, SOCKET_OPTIONS } from '../system/liveness.js';
import type { Trust } from '../system/route.js';
import { FrameReader } from './frame-reader.js';
import type { Frame } from './frame.js';
import { LinkSocket } from './link-socket.js';

/** A link that answers no ping for this long is opened anew: TCP's own retries take far longer. */
const SILENCE_MS = 4000;
/** And from this long it is reported as down. */
const DOUBT_MS = 1000;
/** In the address of a node that proves itself by the edge's secret, and not by a certificate. */
export const KEYED_PATH = '/keyed';

export interface ConnectionEvents {
  /** The bytes hold only until it returns. It throws to have the socket closed. */
  frame(bytes: Uint8Array, start: number, end: number): void;
  opened(): void;
  closed?(): void;
}

export interface Target extends Trust {
  address: string;
  secret: string;
}

const connect = ({ host, port, timeout }: TcpNetConnectOpts) =>
  new LinkSocket().setTimeout(timeout!).connect({ host, port });

/** An edge's one WebSocket, opened again whenever it breaks. */
export class Connection {
  /** Why it last failed. */
  error = '';
  patienceMs = SILENCE_MS;
  private target?: Target;
  private socket?: WebSocket;
  private stream?: Socket;
  private liveness?: Liveness;
  private dialling?: WebSocket;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private closed = false;

  constructor(private readonly events: ConnectionEvents) {}

  get up(): boolean {
    return this.socket !== undefined && this.liveness!.silentMs < DOUBT_MS;
  }

  get bytesRead(): number {
    return this.stream?.bytesRead ?? 0;
  }

  send(frame: Frame): void {
    if (this.socket?.readyState === WebSocket.OPEN)
      frame.writeTo(this.stream!, this.dialling !== undefined);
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
    const socket = new WebSocket(address, {
      ...SOCKET_OPTIONS,
      ...(keyed ? requiring(linkKey(secret)) : { ca }),
      headers: bearer(secret),
      maxPayload: MAX_LINK_FRAME_BYTES,
      handshakeTimeout: SILENCE_MS,
      ...(address.startsWith('ws:') && { createConnection: connect }),
    } as ClientOptions);
    this.dialling = socket;
    socket.on('error', (error: NodeJS.ErrnoException) => {
      this.error =
        keyed && isUnproven(error)
          ? "it did not prove that it has this edge's secret"
          : error.message || String(error.code);
    });
    socket.once('upgrade', (response) =>
      socket.once('open', () => this.adopt(socket, response.socket)),
    );
    socket.once('close', () => {
      if (this.closed || this.dialling !== socket) return;
      this.retry = setTimeout(() => this.open(), backOffMs(this.failures++, 1000));
    });
  }

  /** Takes an open socket, in place of any that the other end has given up on. */
  adopt(socket: WebSocket, stream: Socket): void {
    this.socket?.terminate();
    if (this.closed) return socket.terminate();
    const drop = (error: string) =>
      this.socket === socket ? this.drop(error) : socket.terminate();
    this.socket = socket;
    this.stream = stream;
    this.failures = 0;
    this.error = '';
    this.liveness = new Liveness(socket, stream, (silentMs) => {
      if (silentMs >= this.patienceMs) drop('it answered no ping');
    });
    socket.on('error', (error) => drop(error.message));
    socket.on('close', () => drop('the connection was closed'));
    const take = (bytes: Uint8Array, start: number, end: number) => {
      try {
        if (this.socket === socket) this.events.frame(bytes, start, end);
      } catch (error) {
        drop(messageOf(error));
      }
    };
    socket.on('message', (bytes: Buffer) => take(bytes, 0, bytes.length));
    // `ws` has no hook for this, so the reader goes in front of the listener that it has just added.
    const [toWs] = stream.listeners('data') as ((bytes: Buffer) => void)[];
    const reader = new FrameReader(!this.dialling, take, toWs.bind(stream));
    const read = reader.read.bind(reader);
    stream.on('data', read).off('data', toWs);
    if (stream instanceof LinkSocket) stream.onRead = read;
    this.events.opened();
  }

  /** Ends the socket that it has, so that another is opened. */
  drop(error: string): void {
    const { socket } = this;
    if (!socket) return;
    [this.socket, this.error] = [undefined, error];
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
