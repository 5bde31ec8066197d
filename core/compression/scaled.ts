/** The compressors that send one scale, and a few bits for each coordinate. */
import { log } from '../math.js';
import { absoluteSum, dot } from '../vector.js';
import { defineCompressor, type BitReader, type BitWriter } from './types.js';

function readScale(from: BitReader): number {
  const scale = from.readFloat32();
  if (scale < 0) throw new Error('its scale is negative');
  return scale;
}

export const sign = defineCompressor({
  name: 'sign',
  description: "Each coordinate's sign, and their mean magnitude.",
  bits: (size) => 32 + size,
  // It is 2 / π on Gaussian vectors, and falls with the size where a few coordinates stand out.
  contraction: (size) => Math.min(2 / Math.PI, 3 / Math.sqrt(size)),
  leastContraction: (size) => 1 / size,
  encode(v, out) {
    out.writeFloat32(absoluteSum(v) / v.length);
    for (const x of v) out.write(x < 0 ? 1 : 0, 1);
  },
  decode(out, from) {
    const scale = readScale(from);
    for (let i = 0; i < out.length; i++) out[i] = from.read(1) ? -scale : scale;
  },
});

const parameters = {
  bits: { type: 'integer', min: 2, max: 16, description: 'For each coordinate, with its sign.' },
} as const;
const levelsOf = (bits: number) => (1 << (bits - 1)) - 1;

/** A level is rounded down after `offset()` is added. */
function writeLevels(
  v: Float64Array,
  out: BitWriter,
  bits: number,
  size: number,
  offset: () => number,
) {
  const [n, scale] = [levelsOf(bits), Math.fround(size)];
  out.writeFloat32(scale);
  for (const x of v) {
    // With a scale of 0 or of infinity, the level does not matter.
    const level = Math.min(n, Math.floor((n * Math.abs(x)) / scale + offset())) || 0;
    out.write(2 * level + (x < 0 ? 1 : 0), bits);
  }
}

function readLevels(out: Float64Array, from: BitReader, bits: number, divisor: number): void {
  const scale = readScale(from);
  for (let i = 0; i < out.length; i++) {
    const value = from.read(bits);
    out[i] = ((value & 1 ? -(value >> 1) : value >> 1) * scale) / divisor;
  }
}

export const quantize = defineCompressor({
  name: 'quantize',
  description: 'Each coordinate at the nearest of some even levels, up to the largest magnitude.',
  parameters,
  bits: (size, { bits }) => 32 + bits * size,
  // The error is even over a level's width, and a Gaussian vector's largest square is about 2 ln M.
  contraction: (size, { bits }) => 1 / (1 + log(size) / (6 * levelsOf(bits) * levelsOf(bits))),
  encode(v, out, { bits }) {
    let largest = 0;
    for (const x of v) largest = Math.max(largest, Math.abs(x));
    writeLevels(v, out, bits, largest, () => 0.5);
  },
  decode: (out, from, { bits }) => readLevels(out, from, bits, levelsOf(bits)),
});

function tauOf(size: number, bits: number): number {
  const n = levelsOf(bits);
  return 1 + Math.min(size / (n * n), Math.sqrt(size) / n);
}

export const qsgd = defineCompressor({
  name: 'qsgd',
  description:
    'Each coordinate rounded at random to some even levels of the norm, and shrunk by τ.',
  parameters,
  bits: (size, { bits }) => 32 + bits * size,
  contraction: (size, { bits }) => 1 / tauOf(size, bits),
  encode: (v, out, { bits }, random) =>
    writeLevels(v, out, bits, Math.sqrt(dot(v, 0, v, 0, v.length)), () => random.uniform()),
  decode: (out, from, { bits }) =>
    readLevels(out, from, bits, levelsOf(bits) * tauOf(out.length, bits)),
});
