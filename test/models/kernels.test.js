import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlainSpace } from '../../dist/core/kernels/plain.js';
import { Workspace } from '../../dist/core/kernels/workspace.js';
import { Random } from '../../dist/core/random.js';

const size = fc.oneof(fc.integer({ min: 1, max: 30 }), fc.constantFrom(32, 64, 129, 193, 200));

const SPACES = [Workspace, PlainSpace].map((Space) => [Space.name, Space]);

test.each(SPACES)(
  'in a %s, a product has the bits of plain loops that sum 192 terms at a time, at any size and with any zeros',
  (_, Space) => {
    const space = new Space();
    const agrees = (m, k, n, transposed, zeros) => {
      const random = new Random([m, k, n]);
      const [a, b, c, end] = [1, 1 + m * k, 1 + m * k + k * n, 1 + m * k + k * n + m * n];
      const { numbers } = space.reserve(end + 20);
      for (let i = 0; i < end + 20; i++)
        numbers[i] = random.uniform() < zeros ? 0 : random.normal();
      const wanted = numbers.slice(0, end + 20);
      const scale = transposed ? -0.3 : 1;
      for (let at = 0; at < m * n; at++) {
        const [i, j] = [Math.floor(at / n), at % n];
        for (let first = 0; first < k; first += 192) {
          let sum = 0;
          for (let l = first; l < Math.min(k, first + 192); l++)
            sum += wanted[a + (transposed ? l * m + i : i * k + l)] * wanted[b + l * n + j];
          wanted[c + at] += scale * sum;
        }
      }
      space[transposed ? 'addTransposedProduct' : 'addProduct'](c, a, b, m, k, n, scale);
      expect(wanted.findIndex((x, i) => x !== numbers[i])).toBe(-1);
    };
    fc.assert(fc.property(size, size, size, fc.boolean(), fc.constantFrom(0, 0.5, 0.98), agrees), {
      seed: 1,
      numRuns: 200,
    });
  },
);

test.each(SPACES)('in a %s, a transpose moves every entry', (_, Space) => {
  const space = new Space();
  const agrees = (m, n) => {
    const { numbers } = space.reserve(2 * m * n);
    for (let i = 0; i < m * n; i++) numbers[i] = i;
    space.transpose(m * n, 0, m, n);
    const moved = numbers.subarray(m * n, 2 * m * n);
    expect(moved.findIndex((x, at) => x !== (at % m) * n + Math.floor(at / m))).toBe(-1);
  };
  fc.assert(fc.property(size, size, agrees), { seed: 1, numRuns: 60 });
});
