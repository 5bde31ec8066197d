import { Socket, type SocketConstructorOpts } from 'node:net';
import { TLSSocket } from 'node:tls';
import { MAX_LINK_FRAME_BYTES } from '../proto/codec.js';

/** Each read is dealt with before the next, so all of a thread's links share it. */
const buffer = new Uint8Array(MAX_LINK_FRAME_BYTES);

/**
 * A TCP socket that reads into a buffer that is used again. A plain one allocates for every read,
 * which takes a quarter of a round.
 */
export class LinkSocket extends Socket {
  /** Takes the reads in place of `data`. The bytes hold only until it returns. */
  onRead?: (bytes: Uint8Array, length: number) => void;

  constructor(handle?: unknown) {
    const callback = (length: number): boolean => {
      if (this.onRead && this.readableLength === 0) this.onRead(buffer, length);
      else this.push(Buffer.from(buffer.subarray(0, length)));
      return true;
    };
    super({ handle, onread: { buffer, callback } } as SocketConstructorOpts);
  }

  /** A server has no `onread` option, so a new socket takes over the connection's private handle. */
  static take(accepted: Socket & { _handle?: unknown }): Socket {
    if (accepted instanceof TLSSocket) return accepted;
    const socket = new LinkSocket(accepted._handle);
    accepted._handle = null;
    accepted.destroy();
    return socket;
  }
}
