import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import { messageOf } from '../core/errors.js';
import { MAX_LINK_FRAME_BYTES } from '../proto/codec.js';
import { bearer } from '../system/http.js';
import { backOffMs, Liveness } from '../system/liveness.js';
import type { Frame } from './frame.js';

/** A link that answers no ping for this long is opened anew: TCP's own retries take far longer. */
const SILENCE_MS = 4000;
/** And from this long it is reported as down. */
const DOUBT_MS = 1000;

export interface ConnectionEvents {
  /** Throws to have the socket closed. */
  frame(bytes: Buffer): void;
  opened(): void;
}

/** An edge's one WebSocket, opened again whenever it breaks. */
export class Connection {
  /** Why it last failed. */
  error = '';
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

  send(frame: Frame): void {
    if (this.socket?.readyState === WebSocket.OPEN)
      frame.writeTo(this.stream!, this.dialling !== undefined);
  }

  dial(address: string, secret: string, ca?: string): void {
    const socket = new WebSocket(address, {
      headers: bearer(secret),
      ca,
      maxPayload: MAX_LINK_FRAME_BYTES,
      handshakeTimeout: SILENCE_MS,
      perMessageDeflate: false,
    });
    this.dialling = socket;
    socket.on(
      'error',
      (error) => (this.error = error.message || String((error as NodeJS.ErrnoException).code)),
    );
    socket.once('upgrade', (response) =>
      socket.once('open', () => this.adopt(socket, response.socket)),
    );
    socket.once('close', () => {
      if (this.closed) return;
      this.retry = setTimeout(
        () => this.dial(address, secret, ca),
        backOffMs(this.failures++, 1000),
      );
    });
  }

  /** Takes an open socket, in place of any that the other end has given up on. */
  adopt(socket: WebSocket, stream: Socket): void {
    this.socket?.terminate();
    if (this.closed) return socket.terminate();
    const drop = (error: string) => {
      if (this.socket === socket) [this.socket, this.error] = [undefined, error];
      socket.terminate();
    };
    this.socket = socket;
    this.stream = stream;
    this.failures = 0;
    this.error = '';
    this.liveness = new Liveness(socket, stream, (silentMs) => {
      if (silentMs >= SILENCE_MS) drop('it answered no ping');
    });
    socket.on('error', (error) => drop(error.message));
    socket.on('close', () => drop('the connection was closed'));
    socket.on('message', (bytes) => {
      try {
        if (this.socket === socket) this.events.frame(bytes as Buffer);
      } catch (error) {
        drop(messageOf(error));
      }
    });
    this.events.opened();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.retry);
    this.dialling?.terminate();
    this.socket?.terminate();
  }
}
