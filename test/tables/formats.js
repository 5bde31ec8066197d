import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect } from 'vitest';
import { load } from './helpers.js';

export const FORMATS = fileURLToPath(new URL('../fixtures/formats', import.meta.url));
export const fixture = (name) => readFileSync(join(FORMATS, name));

/** The rows a, b, y of most of those files, where y = 2a + b + 4. */
export const PLANE = [
  [1.5, 2, 9],
  [2, 5, 13],
  [4, 4, 16],
  [3.25, 1, 11.5],
  [0.5, 1, 6],
  [5.5, 0, 15],
];

/** Reads copies of a file with a few bytes changed or cut out. `check` is given those that are not refused. */
export function damagedCopies(file, numRuns, check = () => {}) {
  const bytes = [...Buffer.from(file)];
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...bytes));
  const edit = fc.tuple(fc.nat(bytes.length - 1), fc.constantFrom(1, 1, 1, 0, 9), byte);
  const reads = async (edits) => {
    const copy = edits.reduce((all, [at, cut, put]) => all.toSpliced(at, cut, put), bytes);
    await load(Buffer.from(copy), { standardize: false, intercept: false }).then(check, (error) =>
      expect(error.name, error.stack).toBe('InputError'),
    );
  };
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
  return fc.assert(fc.asyncProperty(edits, reads), { seed: 1, numRuns });
}
