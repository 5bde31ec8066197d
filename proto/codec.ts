import protobuf from 'protobufjs/minimal.js';
import { FRAME_BYTES } from '../core/network/framing.js';
import { peergrad as wire } from './generated/messages.js';

export { wire };

/** Of `control.proto` with its measurements and questions, and of `link.proto`. */
const CONTROL_VERSION = 7;
export const LINK_VERSION = 4;
export const HEARTBEAT_PATH = '/heartbeat';
/** The WebSocket close code of a node that must not try again. */
export const REFUSED = 4000;
/** It leaves room for fields that this release does not know. */
export const MAX_LINK_FRAME_BYTES = FRAME_BYTES + 4096;
export const MAX_CONTROL_FRAME_BYTES = 128 * 1024 * 1024;

export class WrongVersion extends Error {
  constructor(theirs: number, ours: number) {
    super(`protocol version ${theirs} was sent where ${ours} is spoken: run one release on all`);
  }
}

function versioned<T extends { version?: number | null }>(message: T, version: number): T {
  if (message.version !== version) throw new WrongVersion(message.version ?? 0, version);
  return message;
}

/** Its `values` are a view of `bytes`. */
export function decodeIterate(bytes: Uint8Array, start = 0, end = bytes.length): wire.Iterate {
  const reader = new protobuf.Reader(bytes);
  reader.pos = start;
  let iterate: wire.Iterate;
  try {
    iterate = wire.Iterate.decode(reader, end - start);
  } catch (error) {
    // Another version may lack a field that this one requires.
    const { instance } = error as { instance?: wire.Iterate };
    if (instance?.version) versioned(instance, LINK_VERSION);
    throw new Error('a malformed frame came', { cause: error });
  }
  return versioned(iterate, LINK_VERSION);
}

export const encodeFromNode = (body: wire.IFromNode) =>
  wire.FromNode.encode({ version: CONTROL_VERSION, ...body }).finish();
export const encodeToNode = (body: wire.IToNode) =>
  wire.ToNode.encode({ version: CONTROL_VERSION, ...body }).finish();
export const decodeFromNode = (frame: Uint8Array): wire.FromNode =>
  versioned(wire.FromNode.decode(frame), CONTROL_VERSION);
export const decodeToNode = (frame: Uint8Array): wire.ToNode =>
  versioned(wire.ToNode.decode(frame), CONTROL_VERSION);
