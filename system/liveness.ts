import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';

const TICK_MS = 250;
/** More than a tick's pings and pongs come to, and far less than one TCP segment. */
const TRICKLE_BYTES = 64;
/** A connection that is never quiet is still pinged once in so many ticks. */
const BUSY_PING_TICKS = 4;

/**
 * For every socket of `ws`. The pings that came during a slow gradient are read all at once, and by default
 * `ws` takes more than 60 of them for a flood and closes the connection.
 */
export const SOCKET_OPTIONS = { maxPendingAutoPongs: 0, perMessageDeflate: false };

/** It emits `ping`, `pong` and `close`. */
interface Pingable extends EventEmitter {
  ping(data?: string): void;
  pong(): void;
}

/**
 * Pings a connection, and counts how long it has given no sign of life. It counts ticks, not the clock,
 * so that a pause of this process is not held against the other end.
 *
 * A sign of life is a ping, a pong, or more bytes than those come to, since on a slow link they wait
 * behind a long frame. A mere trickle is none: a frame whose length was damaged swallows the pings that
 * follow it, so their bytes arrive and they do not.
 */
export class Liveness {
  silentMs = 0;

  constructor(
    socket: Pingable,
    stream: Socket,
    onSilence: (silentMs: number) => void,
    pingData?: () => string,
  ) {
    let read = stream.bytesRead;
    let written = stream.bytesWritten;
    let heard = false;
    let ticks = 0;
    const hear = () => (heard = true);
    const timer = setInterval(() => {
      const receiving = stream.bytesRead - read > TRICKLE_BYTES;
      const sending = stream.bytesWritten - written > TRICKLE_BYTES;
      this.silentMs = receiving || heard ? 0 : this.silentMs + TICK_MS;
      read = stream.bytesRead;
      written = stream.bytesWritten;
      heard = false;
      if (stream.writable) {
        // The other end's ping may be queued behind a long message, so it is answered unasked.
        if (receiving && !sending) socket.pong();
        const due = !receiving || ++ticks % BUSY_PING_TICKS === 0;
        if (due && stream.writableLength === 0) socket.ping(pingData?.());
      }
      if (this.silentMs > 0) onSilence(this.silentMs);
    }, TICK_MS).unref();
    socket.on('ping', hear).on('pong', hear);
    socket.once('close', () => clearInterval(timer));
  }
}

/** Doubles up to `mostMs`, with jitter so that many nodes do not come back at once. */
export const backOffMs = (failures: number, mostMs: number) =>
  Math.min(mostMs, 25 * 2 ** failures) * (0.75 + Math.random() / 4);
