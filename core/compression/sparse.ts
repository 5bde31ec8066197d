/** The compressors that send k of the coordinates. */
import quickselect from 'quickselect';
import type { Values } from '../parameters.js';
import type { Random } from '../random.js';
import { defineCompressor } from './types.js';

const parameters = {
  k: { type: 'integer', min: 1, optional: true, description: 'The coordinates that are sent.' },
  fraction: {
    type: 'number',
    above: 0,
    max: 1,
    optional: true,
    description: 'k / M, in place of k.',
  },
} as const;
type Given = Values<typeof parameters>;

/** A plugin's field may be narrower than its iterate. */
const countOf = (size: number, { k, fraction }: Given) =>
  Math.min(size, k ?? Math.max(1, Math.round(fraction! * size)));

const sparse = {
  parameters,
  refuse(size: number, { k, fraction }: Given) {
    if ((k === undefined) === (fraction === undefined)) return 'give k or fraction, and not both';
    return k! > size ? `k is ${k}, but there are only ${size} unknowns` : undefined;
  },
};

const indexBits = (size: number) => 32 - Math.clz32(size - 1);
/** A NaN counts as the largest, so that it reaches the neighbours and the run is seen to diverge. */
const magnitude = (x: number) => (Number.isNaN(x) ? Infinity : Math.abs(x));
let magnitudes = new Float64Array(0);

export const topK = defineCompressor({
  name: 'top-k',
  description: 'The k coordinates that are largest in magnitude, with their places.',
  ...sparse,
  bits: (size, given) => countOf(size, given) * (32 + indexBits(size)),
  // The largest coordinates hold at least the share k / M of the square, and usually twice that or more.
  contraction(size, given) {
    const share = countOf(size, given) / size;
    return share * (2 - share);
  },
  leastContraction: (size, given) => countOf(size, given) / size,
  encode(v, out, given) {
    const { length } = v;
    const k = countOf(length, given);
    if (magnitudes.length < length) magnitudes = new Float64Array(length);
    for (let i = 0; i < length; i++) magnitudes[i] = magnitude(v[i]);
    quickselect(magnitudes as unknown as number[], length - k, 0, length - 1);
    const least = magnitudes[length - k];
    let ties = 0;
    for (let i = length - k; i < length; i++) if (magnitudes[i] === least) ties++;
    for (let i = 0; i < length; i++) {
      const size = magnitude(v[i]);
      if (size < least || (size === least && ties-- <= 0)) continue;
      out.write(i, indexBits(length));
      out.writeFloat32(v[i]);
    }
  },
  decode(out, from, given) {
    for (let left = countOf(out.length, given), last = -1; left > 0; left--) {
      const i = from.read(indexBits(out.length));
      if (i <= last || i >= out.length)
        throw new Error('its places do not ascend within the vector');
      out[(last = i)] = from.readFloat32();
    }
  },
});

/** Visits k of the places, any k being as likely as any other. */
function sample(size: number, given: Given, random: Random, visit: (i: number) => void): void {
  for (let i = 0, left = countOf(size, given); left > 0; i++) {
    if (random.uniform() * (size - i) >= left) continue;
    visit(i);
    left--;
  }
}

export const randomK = defineCompressor({
  name: 'random-k',
  description: 'k coordinates, whose places both ends draw from the seed.',
  ...sparse,
  bits: (size, given) => 32 * countOf(size, given),
  contraction: (size, given) => countOf(size, given) / size,
  encode: (v, out, given, random) => sample(v.length, given, random, (i) => out.writeFloat32(v[i])),
  decode: (out, from, given, random) =>
    sample(out.length, given, random, (i) => (out[i] = from.readFloat32())),
});
