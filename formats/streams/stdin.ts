/** A node's own standard input. */
import { fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';

const PIECE_BYTES = 1 << 16;
let input: Readable | undefined;

/** Names its pipe, which a process that is started again may still have. Undefined for a file or a terminal. */
export function pipeOfStdin(): string | undefined {
  const found = fstatSync(0, { bigint: true });
  return found.isFIFO() || found.isSocket() ? `${found.dev} ${found.ino}` : undefined;
}

/** `process.stdin` reads ahead even while it is paused. This leaves the rest in the pipe, where a kill does not lose it. */
function unbuffered(): Readable {
  const buffer = Buffer.alloc(PIECE_BYTES);
  const callback = (length: number) => {
    socket.emit('data', buffer.subarray(0, length));
    return false;
  };
  const options = { fd: 0, readable: true, writable: false, onread: { buffer, callback } };
  const socket = new Socket(options);
  return socket;
}

export const ownStdin = () => (input ??= pipeOfStdin() ? unbuffered() : process.stdin);
