/** Between an algorithm's vectors and the bytes that cross a link. Both drivers carry only the bytes. */
import { copy } from '../vector.js';

/** One message to one neighbour. Only its codec knows what is in it. */
export type Payload = ArrayBufferView;

/** Where a message's fields stand in its numbers. It is the same for every agent. */
export interface Layout {
  exchange: number;
  /** The numbers that each field has in one trial. */
  widths: number[];
  /** Each field's start, and then the end of the last. A field holds trial after trial. */
  starts: number[];
  /** Whether a field is one vector for all neighbours. */
  shared: boolean[];
  length: number;
}

export interface Codec<P extends Payload = Payload> {
  /** Of a message whose fields have these numbers in each trial. */
  byteLength(widths: number[], trials: number): number;
  /** Throws for a length that no message has. */
  allocate(byteLength: number): P;
  encode(into: P, layout: Layout, field: number, vector: Float64Array, sequence: number): void;
  /** All fields, as `layout` has them. The agent itself is the last `sender`. */
  decode(payload: P, layout: Layout, sender: number, sequence: number): Float64Array;
  /** Throws for a message that `decode` would refuse, and changes nothing. */
  check?(payload: P, layout: Layout, sender: number, sequence: number): void;
}

/** Every number as it is: the payload is the vectors' own memory, so decoding costs nothing. */
export const doubles: Codec<Float64Array> = {
  byteLength: (widths, trials) => 8 * trials * widths.reduce((sum, width) => sum + width, 0),
  allocate(byteLength) {
    if (byteLength % 8 !== 0) throw new Error('a message is not a whole number of doubles');
    return new Float64Array(byteLength / 8);
  },
  encode(into, { starts }, field, vector) {
    // For a short vector, the call to `set` costs more than the copy.
    if (vector.length < 16) copy(into, starts[field], vector, 0, vector.length);
    else into.set(vector, starts[field]);
  },
  decode: (payload) => payload,
};
