import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Bits } from '../../dist/core/compression/bits.js';
import { builtInCompressors } from '../../dist/core/compression/index.js';
import { Random } from '../../dist/core/random.js';

const named = (kind) => builtInCompressors.find(({ name }) => name === kind);
const square = (v) => v.reduce((sum, x) => sum + x * x, 0);
const gaussian = (size, key) => {
  const random = new Random([key]);
  return new Float64Array(size).map(() => random.normal());
};

/** Q(v), through exactly the bits that it declares, at a place that is no whole byte. */
function compressed({ kind, ...values }, numbers, draw = 0) {
  const [compressor, v] = [named(kind), Float64Array.from(numbers)];
  const count = compressor.bits(v.length, values);
  const bytes = new Uint8Array(Math.ceil((3 + count) / 8));
  const out = new Float64Array(v.length);
  compressor.encode(v, new Bits().over(bytes, 3, count), values, new Random([draw]));
  const reader = new Bits().over(bytes, 3, count);
  compressor.decode(out, reader, values, new Random([draw]));
  expect(() => reader.read(1)).toThrow('more bits than it declares');
  return [...out].map((x) => x + 0);
}

test('values of any width come back as they were written', () => {
  const field = fc.tuple(fc.nat(32), fc.nat(2 ** 32 - 1)).map(([bits, x]) => [x % 2 ** bits, bits]);
  const property = fc.property(fc.array(field), (fields) => {
    const count = fields.reduce((sum, [, bits]) => sum + bits, 0);
    const [bits, bytes] = [new Bits(), new Uint8Array(Math.ceil(count / 8))];
    bits.over(bytes, 0, count);
    for (const [value, width] of fields) bits.write(value, width);
    bits.over(bytes, 0, count);
    expect(fields.map(([, width]) => [bits.read(width), width])).toEqual(fields);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
  for (const value of [8, -1, 0.5])
    expect(() => new Bits().over(new Uint8Array(1), 0, 8).write(value, 3)).toThrow('of 3 bits');
});

const v = [0.1, -3, 0, 3, 1, -0.4];
const third = Math.fround(7.5 / 6);

test.each([
  [{ kind: 'float32' }, 192, v.map(Math.fround)],
  [{ kind: 'top-k', k: 1 }, 35, [0, -3, 0, 0, 0, 0]],
  [{ kind: 'top-k', fraction: 0.5 }, 105, [0, -3, 0, 3, 1, 0]],
  [{ kind: 'top-k', fraction: 0.01 }, 35, [0, -3, 0, 0, 0, 0]],
  [{ kind: 'sign' }, 38, [1, -1, 1, 1, 1, -1].map((x) => x * third)],
  [{ kind: 'quantize', bits: 2 }, 44, [0, -3, 0, 3, 0, 0]],
  [{ kind: 'quantize', bits: 3 }, 50, [0, -3, 0, 3, 1, 0]],
])('%j takes %i bits', (spec, bits, wanted) => {
  expect([named(spec.kind).bits(6, spec), compressed(spec, v)]).toEqual([bits, wanted]);
});

const ALL = [
  { kind: 'float32' },
  ...['top-k', 'random-k'].map((kind) => ({ kind, fraction: 0.3 })),
  { kind: 'sign' },
  ...['quantize', 'qsgd'].flatMap((kind) => [2, 16].map((bits) => ({ kind, bits }))),
];

test.each(ALL)('%j keeps zeros, takes one number, and hides no overflow', (spec) => {
  expect(compressed(spec, [0, 0, 0])).toEqual([0, 0, 0]);
  expect(compressed(spec, [-2])[0]).toBeLessThanOrEqual(-1);
  for (const x of [1e300, NaN]) expect(compressed(spec, [x]).every(Number.isFinite)).toBe(false);
});

test('top-k agrees with a stable sort, also among many ties', () => {
  const numbers = fc.array(fc.integer({ min: -4, max: 4 }), {
    minLength: 1,
    maxLength: 900,
    size: 'max',
  });
  const property = fc.property(numbers, fc.nat(), (v, n) => {
    const k = 1 + (n % v.length);
    const kept = new Set([...v.keys()].sort((a, b) => Math.abs(v[b]) - Math.abs(v[a])).slice(0, k));
    expect(compressed({ kind: 'top-k', k }, v)).toEqual(v.map((x, i) => (kept.has(i) ? x : 0)));
  });
  fc.assert(property, { seed: 6, numRuns: 60 });
});

describe('a random compressor', () => {
  const DRAWS = 1500;
  const outcomes = (spec, v) => Array.from({ length: DRAWS }, (_, i) => compressed(spec, v, i));
  const lost = (all, v) =>
    all.reduce((sum, q) => sum + square(q.map((x, i) => x - v[i])), 0) / DRAWS / square(v);
  const meanOf = (all) => all[0].map((_, i) => all.reduce((sum, q) => sum + q[i], 0) / DRAWS);
  const vectors = [
    gaussian(20, 'usual'),
    new Float64Array(20).fill(1),
    gaussian(20, 'spiky').map((x) => x ** 5),
  ];

  test('random-k loses the share 1 − k / M on average, and sends every coordinate as often', () => {
    for (const v of vectors) {
      const all = outcomes({ kind: 'random-k', k: 5 }, v);
      expect(all.every((q) => q.filter(Boolean).length === 5)).toBe(true);
      expect(Math.abs(lost(all, v) - 0.75)).toBeLessThan(0.03);
      meanOf(all).forEach((x, i) => expect(Math.abs(x / v[i] - 0.25)).toBeLessThan(0.04));
    }
  });

  test.each([
    [2, 1 + Math.sqrt(20)],
    [4, 1 + 20 / 49],
  ])('qsgd with %i bits has the mean v / τ, and loses at most 1 − 1 / τ', (bits, tau) => {
    expect(named('qsgd').contraction(20, { bits })).toBeCloseTo(1 / tau, 12);
    for (const v of vectors) {
      const all = outcomes({ kind: 'qsgd', bits }, v);
      expect(lost(all, v)).toBeLessThan(1 - 1 / tau);
      expect(square(meanOf(all).map((x, i) => tau * x - v[i])) / square(v)).toBeLessThan(0.006);
    }
  });
});

test.each([
  [{ kind: 'top-k', k: 2 }, [0xff], /places do not ascend/],
  [{ kind: 'top-k', k: 2 }, [], /places do not ascend/],
  [{ kind: 'sign' }, [0, 0, 0x80, 0xbf], /scale is negative/],
])('%j refuses the bits %j', ({ kind, ...values }, start, reason) => {
  const bytes = Uint8Array.from({ length: 9 }, (_, i) => start[i] ?? 0);
  const decode = () =>
    named(kind).decode(new Float64Array(6), new Bits().over(bytes, 0, 72), values);
  expect(decode).toThrow(reason);
});
