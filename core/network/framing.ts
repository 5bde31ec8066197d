/** The size of a message on the wire, known without encoding it, so both engines count alike. */

/** A larger payload is cut into frames of this many bytes. */
export const FRAME_BYTES = 1 << 20;

/** The fields of `Iterate` before its values: all of fixed width. */
const FRAME_HEADER_BYTES = 40;

const withLength = (bytes: number) => (bytes < 128 ? 1 : bytes < 16_384 ? 2 : 3) + bytes;

const frameBytes = (bytes: number) => FRAME_HEADER_BYTES + withLength(bytes);

/** Gives a payload's size in protobuf, without what WebSocket, TLS and TCP add. `listed` trials are named beside it. */
export function wireBytes(payload: number, listed = 0): number {
  const whole = Math.floor(Math.max(0, payload - 1) / FRAME_BYTES);
  const list = listed > 0 ? 1 + withLength(listed) : 0;
  return whole * frameBytes(FRAME_BYTES) + frameBytes(payload - whole * FRAME_BYTES) + list;
}

/** The inverse of `wireBytes`, to within the two bytes that a length may add. */
export function payloadBytes(bytes: number): number {
  const whole = Math.floor((bytes - 1) / frameBytes(FRAME_BYTES));
  return bytes - whole * (frameBytes(FRAME_BYTES) - FRAME_BYTES) - frameBytes(0);
}
