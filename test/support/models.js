// Seeded data for the costs on classes, sparse rows and arrays.
import { Random } from '../../dist/core/random.js';

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** Rows of features and then a label. Class c stands out in feature c. */
export function blobs(count, features = 3, labels = ['ash', 'elm', 'oak'], seed = 1) {
  const random = new Random(['blobs', seed]);
  return times(count, () => {
    const c = random.integer(labels.length);
    const cell = (i) => Number((random.normal() + (i === c % features ? 2.5 : 0)).toFixed(3));
    return [...times(features, cell), labels[c]];
  });
}

/** Rows with about `entries` nonzeros each, and the target that `targetOf` makes of a noisy prediction. */
export function sparseRows(count, features, entries, targetOf = (y) => (y > 0 ? 1 : -1)) {
  const random = new Random(['sparse', count, features]);
  const model = times(features, () => random.normal());
  return times(count, (r) => {
    const places = new Set([
      r ? 0 : features - 1,
      ...times(entries, () => random.integer(features)),
    ]);
    const pairs = [...places]
      .sort((a, b) => a - b)
      .map((i) => [i, Number((0.5 + random.uniform()).toFixed(2))]);
    const y = pairs.reduce((sum, [i, x]) => sum + (i ? model[i] * x : 0), random.normal());
    return { pairs, target: targetOf(Number(y.toFixed(3))) };
  });
}

export const asLibsvm = (rows) =>
  rows
    .map(({ pairs, target }) => `${target} ${pairs.map(([i, x]) => `${i + 1}:${x}`).join(' ')}\n`)
    .join('');

/** The same as a CSV file, and the settings under which it has the same features. */
export function asCsv(rows, features) {
  const line = ({ pairs, target }) => [
    ...Object.assign(Array(features).fill(0), Object.fromEntries(pairs)),
    target,
  ];
  return {
    text: `${rows.map(line).join('\n')}\n`,
    fields: { header: false, features: times(features, (i) => i + 1) },
  };
}

const TYPES = {
  ...{ u1: Uint8Array, b1: Uint8Array, i2: Int16Array, u2: Uint16Array, i4: Int32Array },
  ...{ i8: BigInt64Array, f4: Float32Array, f8: Float64Array },
};

function bytesOf(values, type, bigEndian) {
  const bytes = Buffer.from(TYPES[type].from(values, type === 'i8' ? BigInt : Number).buffer);
  return bigEndian && type[1] > 1 ? bytes[`swap${8 * type[1]}`]() : bytes;
}

const shapeOf = (array) => (Array.isArray(array) ? [array.length, ...shapeOf(array[0])] : []);

export function idx(array, type = 'u1') {
  const shape = shapeOf(array);
  const start = Buffer.of(0, 0, { u1: 8, i2: 11, i4: 12, f4: 13, f8: 14 }[type], shape.length);
  return Buffer.concat([start, bytesOf(shape, 'i4', true), bytesOf(array.flat(3), type, true)]);
}

/** With `body`, the array only gives the shape. */
export function npy(array, descr = '<f8', { fortran = false, shape = shapeOf(array), body } = {}) {
  const text = `{'descr': '${descr}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${shape.join(', ')},), }\n`;
  const at = (i) =>
    shape.reduce(
      ([part, rest], size) => [part[rest % size], Math.floor(rest / size)],
      [array, i],
    )[0];
  const values = fortran ? array.flat(3).map((_, i) => at(i)) : array.flat(3);
  return Buffer.concat([
    Buffer.from('\x93NUMPY\x01\x00', 'latin1'),
    bytesOf([text.length], 'u2'),
    Buffer.from(text),
    body ?? bytesOf(values, descr.slice(1), descr[0] === '>'),
  ]);
}

/** Pictures of 3 × 4 bytes, in which class c has a bright row c. */
export function pictures(count, seed = 1) {
  const random = new Random(['pictures', seed]);
  const labels = times(count, () => random.integer(3));
  const pixel = (bright) =>
    bright ? 155 + random.integer(101) : Math.max(0, random.integer(200) - 100);
  return { labels, images: labels.map((c) => times(3, (row) => times(4, () => pixel(row === c)))) };
}
