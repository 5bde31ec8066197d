/** The size of a message on the wire, known without encoding it, so both engines count alike. */

/** A larger message is cut into frames of this many numbers: 1 MiB. */
export const FRAME_NUMBERS = 131_072;

/** The fields of `Iterate` before its values: all of fixed width. */
const FRAME_HEADER_BYTES = 40;

function frameBytes(numbers: number): number {
  const bytes = 8 * numbers;
  return FRAME_HEADER_BYTES + (bytes < 128 ? 1 : bytes < 16_384 ? 2 : 3) + bytes;
}

/** Of protobuf, without what WebSocket, TLS and TCP add. */
export function wireBytes(numbers: number): number {
  const whole = Math.floor(Math.max(0, numbers - 1) / FRAME_NUMBERS);
  return whole * frameBytes(FRAME_NUMBERS) + frameBytes(numbers - whole * FRAME_NUMBERS);
}

/** The inverse of `wireBytes`. */
export function numbersIn(bytes: number): number {
  const whole = Math.floor((bytes - 1) / frameBytes(FRAME_NUMBERS));
  const rest = bytes - whole * frameBytes(FRAME_NUMBERS) - frameBytes(0);
  return whole * FRAME_NUMBERS + Math.floor(rest / 8);
}
