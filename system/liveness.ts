import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';

const TICK_MS = 250;

/**
 * For every WebSocket. The pings that came during a slow gradient are read all at once, and by default
 * `ws` takes more than 60 of them for a flood and closes the connection.
 */
export const SOCKET_OPTIONS = { maxPendingAutoPongs: 0, perMessageDeflate: false };

/**
 * Pings a quiet connection, and counts how long nothing has come. It counts ticks, not the clock, so
 * that a pause of this process is not held against the other end.
 */
export class Liveness {
  silentMs = 0;

  constructor(socket: WebSocket, stream: Socket, onSilence: (silentMs: number) => void) {
    let read = stream.bytesRead;
    let written = stream.bytesWritten;
    const timer = setInterval(() => {
      this.silentMs = stream.bytesRead === read ? this.silentMs + TICK_MS : 0;
      read = stream.bytesRead;
      // The other end's ping may be queued behind a long message, so it is answered unasked.
      if (
        this.silentMs === 0 &&
        stream.bytesWritten === written &&
        socket.readyState === socket.OPEN
      )
        socket.pong();
      written = stream.bytesWritten;
      if (this.silentMs === 0) return;
      if (socket.readyState === socket.OPEN && socket.bufferedAmount === 0) socket.ping();
      onSilence(this.silentMs);
    }, TICK_MS).unref();
    socket.once('close', () => clearInterval(timer));
  }
}

/** Doubles up to `mostMs`, with jitter so that many nodes do not come back at once. */
export const backOffMs = (failures: number, mostMs: number) =>
  Math.min(mostMs, 25 * 2 ** failures) * (0.75 + Math.random() / 4);
