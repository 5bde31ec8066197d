import { sendMessage } from '../../dist/node/frames.js';
import { HEADROOM } from '../../dist/node/link-socket.js';

/** The frames in which a node sends one message. */
export function framesOf(scope, message) {
  const frames = [];
  const socket = { send: (bytes) => void frames.push(Buffer.from(bytes.subarray(HEADROOM))) };
  sendMessage(socket, scope, message);
  return frames;
}
