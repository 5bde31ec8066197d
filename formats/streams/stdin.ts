/** A node's own standard input. */
import { createReadStream, fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { PIECE_BYTES } from '../pieces.js';

let input: Readable | undefined;

/** Its pipe or its file, which a process that is started again may still have. A terminal has neither. */
export function identityOfStdin(): { pipe?: string; file?: string } {
  const found = fstatSync(0, { bigint: true });
  const name = `${found.dev} ${found.ino}`;
  if (found.isFile()) return { file: name };
  return found.isFIFO() || found.isSocket() ? { pipe: name } : {};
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

/** A file is read from the byte `start` on. */
export function ownStdin(start: number): Readable {
  const { pipe, file } = identityOfStdin();
  if (file) return (input ??= createReadStream('', { fd: 0, start, autoClose: false }));
  return (input ??= pipe ? unbuffered() : process.stdin);
}
