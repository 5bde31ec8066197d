import { expect, test } from 'vitest';
import * as math from '../../dist/core/math.js';
import { Random } from '../../dist/core/random.js';
import { digestOf } from '../support/digest.js';

const NAMES = ['exp', 'log', 'log1p', 'sin', 'cos'];

// Each digest is of what Node.js 20.20 on x64 gives for its own function of that name.
const DIGESTS = {
  exp: '5eb5be1d9e38a1af',
  log: 'd5a84eb8ebb29342',
  log1p: '1504ad94b145e4ca',
  sin: '86f398839c100ae8',
  cos: 'f6d2b7b8c4f48646',
};

/** Numbers of every magnitude, small ones, and those beside powers of 2 and multiples of π/2. */
function inputs() {
  const random = new Random(['math']);
  const words = Uint32Array.from({ length: 20_000 }, () => random.integer(2 ** 32));
  const all = [...new Float64Array(words.buffer)];
  for (let i = 0; i < 10_000; i++) {
    const signed = 2 * random.uniform() - 1;
    const slight = signed / (1 << random.integer(30)) / (1 << random.integer(24));
    all.push(signed, 4 * signed, 750 * signed, slight, (1 << (i % 8)) * (1 + slight));
    all.push((i % 64) * (Math.PI / 2) + slight, (i * i * Math.PI) / 2);
  }
  return all;
}

test.each(NAMES)('%s has the bits of Node.js 20', (name) => {
  expect(digestOf(inputs().map(math[name]))).toBe(DIGESTS[name]);
});

test.each(NAMES)("%s is within two units in the last place of this engine's", (name) => {
  const far = inputs().filter((x) => {
    const [ours, theirs] = [math[name](x), Math[name](x)];
    const unit = Math.max(Number.EPSILON * Math.abs(theirs), Number.MIN_VALUE);
    return !(Object.is(ours, theirs) || Math.abs(ours - theirs) <= 2 * unit);
  });
  expect(far).toEqual([]);
});

test('the values that the language fixes are kept', () => {
  for (const name of NAMES)
    for (const x of [0, -0, Infinity, -Infinity, NaN]) expect(math[name](x)).toBe(Math[name](x));
  expect([math.exp(1), math.log(1), math.log1p(-1)]).toEqual([Math.E, 0, -Infinity]);
  expect([math.log(-1), math.log1p(-2)]).toEqual([NaN, NaN]);
});
