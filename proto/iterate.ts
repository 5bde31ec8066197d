/**
 * `Iterate` of link.proto, read and written where it stands in a buffer. Its fields are of fixed width,
 * and the generated codec's objects and calls would take a tenth of a round.
 */
import { FRAME_HEADER_BYTES } from '../core/network/framing.js';
import { LINK_VERSION, wire, WrongVersion } from './codec.js';

export interface Iterate {
  attempt: number;
  iteration: number;
  exchange: number;
  offset: number;
  total: number;
  sentAtMs: number;
  values: Uint8Array;
  notice?: wire.INotice;
}

/** Each is a field's number times 8, plus its wire type. The first six fields are fixed32. */
const [FIRST_TAG, SENT_AT_TAG, VALUES_TAG, NOTICE_TAG] = [13, 57, 66, 74];
const SENT_AT = 30;
/** All but the values: a length has at most 3 bytes, and a notice at most 26. */
export const MOST_OTHER_BYTES = FRAME_HEADER_BYTES + 3 + 26;

const double = new Float64Array(1);
const doubleBytes = new Uint8Array(double.buffer);

function writeFixed(bytes: Uint8Array, start: number, field: number, value: number): void {
  const at = start + 5 * field;
  bytes[at] = FIRST_TAG + 8 * field;
  for (let i = 0; i < 4; i++) bytes[at + 1 + i] = value >>> (8 * i);
}

function writeDelimited(bytes: Uint8Array, at: number, tag: number, value: Uint8Array): number {
  let rest = value.length;
  for (bytes[at++] = tag; rest > 127; rest >>>= 7) bytes[at++] = rest | 128;
  bytes[at++] = rest;
  bytes.set(value, at);
  return at + value.length;
}

/** Gives where it ends. */
export function writeIterate(bytes: Uint8Array, start: number, iterate: Iterate): number {
  const { attempt, iteration, exchange, offset, total, sentAtMs, values, notice } = iterate;
  writeFixed(bytes, start, 0, LINK_VERSION);
  writeFixed(bytes, start, 1, attempt);
  writeFixed(bytes, start, 2, iteration);
  writeFixed(bytes, start, 3, exchange);
  writeFixed(bytes, start, 4, offset);
  writeFixed(bytes, start, 5, total);
  bytes[start + SENT_AT] = SENT_AT_TAG;
  double[0] = sentAtMs;
  for (let i = 0; i < 8; i++) bytes[start + SENT_AT + 1 + i] = doubleBytes[i];
  const end = writeDelimited(bytes, start + SENT_AT + 9, VALUES_TAG, values);
  return notice ? writeDelimited(bytes, end, NOTICE_TAG, wire.Notice.encode(notice).finish()) : end;
}

function check(sound: boolean): void {
  if (!sound) throw new Error('a malformed frame came');
}

function readFixed(bytes: Uint8Array, start: number, field: number): number {
  const at = start + 5 * field;
  check(bytes[at] === FIRST_TAG + 8 * field);
  return (
    (bytes[at + 1] | (bytes[at + 2] << 8) | (bytes[at + 3] << 16) | (bytes[at + 4] << 24)) >>> 0
  );
}

/** Throws on a frame that is malformed or of another version. Its values are a view of `bytes`. */
export function readIterate(bytes: Uint8Array, start = 0, end = bytes.length): Iterate {
  check(end - start >= 5);
  const version = readFixed(bytes, start, 0);
  if (version !== LINK_VERSION) throw new WrongVersion(version, LINK_VERSION);
  let at = start + FRAME_HEADER_BYTES;
  check(bytes[start + SENT_AT] === SENT_AT_TAG && bytes[at - 1] === VALUES_TAG);
  for (let i = 0; i < 8; i++) doubleBytes[i] = bytes[start + SENT_AT + 1 + i];
  let length = 0;
  for (let shift = 0, more = true; more; shift += 7) {
    check(shift < 21 && at < end);
    length |= (bytes[at] & 127) << shift;
    more = bytes[at++] > 127;
  }
  const rest = at + length;
  const iterate: Iterate = {
    attempt: readFixed(bytes, start, 1),
    iteration: readFixed(bytes, start, 2),
    exchange: readFixed(bytes, start, 3),
    offset: readFixed(bytes, start, 4),
    total: readFixed(bytes, start, 5),
    sentAtMs: double[0],
    values: bytes.subarray(at, rest),
    notice: undefined,
  };
  check(rest <= end && iterate.offset + length <= iterate.total && Number.isFinite(double[0]));
  if (rest === end) return iterate;
  check(bytes[rest] === NOTICE_TAG && bytes[rest + 1] === end - rest - 2);
  iterate.notice = wire.Notice.decode(bytes.subarray(rest + 2, end));
  return iterate;
}
