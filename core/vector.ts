// The loops that every iteration runs take four numbers a turn: V8 checks each array again at every
// turn, and that costs as much as the arithmetic.

/** out = a + scale · b. `out` may be `a` or `b`. */
export function addScaled(
  out: Float64Array,
  a: Float64Array,
  scale: number,
  b: Float64Array,
): void {
  const n = out.length;
  let i = 0;
  for (; i < n - 3; i += 4) {
    out[i] = a[i] + scale * b[i];
    out[i + 1] = a[i + 1] + scale * b[i + 1];
    out[i + 2] = a[i + 2] + scale * b[i + 2];
    out[i + 3] = a[i + 3] + scale * b[i + 3];
  }
  for (; i < n; i++) out[i] = a[i] + scale * b[i];
}

/** out = a · x + b · y + c · z, summed from the left. `out` may be any of the three. */
export function combine(
  out: Float64Array,
  a: number,
  x: Float64Array,
  b: number,
  y: Float64Array,
  c: number,
  z: Float64Array,
): void {
  const n = out.length;
  let i = 0;
  for (; i < n - 3; i += 4) {
    out[i] = a * x[i] + b * y[i] + c * z[i];
    out[i + 1] = a * x[i + 1] + b * y[i + 1] + c * z[i + 1];
    out[i + 2] = a * x[i + 2] + b * y[i + 2] + c * z[i + 2];
    out[i + 3] = a * x[i + 3] + b * y[i + 3] + c * z[i + 3];
  }
  for (; i < n; i++) out[i] = a * x[i] + b * y[i] + c * z[i];
}

/** out = scale · (a − b). */
export function scaledDifference(
  out: Float64Array,
  scale: number,
  a: Float64Array,
  b: Float64Array,
): void {
  const n = out.length;
  let i = 0;
  for (; i < n - 3; i += 4) {
    out[i] = scale * (a[i] - b[i]);
    out[i + 1] = scale * (a[i + 1] - b[i + 1]);
    out[i + 2] = scale * (a[i + 2] - b[i + 2]);
    out[i + 3] = scale * (a[i + 3] - b[i + 3]);
  }
  for (; i < n; i++) out[i] = scale * (a[i] - b[i]);
}

/** w += outer · (inner · (w − centre)), on the stretch of `w` that starts at `at`. */
export function addScaledDifference(
  w: Float64Array,
  at: number,
  outer: number,
  inner: number,
  centre: Float64Array,
): void {
  const n = centre.length;
  let i = 0;
  for (; i < n - 3; i += 4) {
    const p = at + i;
    const a = w[p];
    const b = w[p + 1];
    const c = w[p + 2];
    const d = w[p + 3];
    w[p] = a + outer * (inner * (a - centre[i]));
    w[p + 1] = b + outer * (inner * (b - centre[i + 1]));
    w[p + 2] = c + outer * (inner * (c - centre[i + 2]));
    w[p + 3] = d + outer * (inner * (d - centre[i + 3]));
  }
  for (; i < n; i++) w[at + i] += outer * (inner * (w[at + i] - centre[i]));
}

/** Adds outer · (inner · a stretch of `from`). */
export function addTwiceScaled(
  to: Float64Array,
  toAt: number,
  outer: number,
  inner: number,
  from: Float64Array,
  at: number,
  length: number,
): void {
  let i = 0;
  for (; i < length - 3; i += 4) {
    const p = toAt + i;
    const q = at + i;
    to[p] += outer * (inner * from[q]);
    to[p + 1] += outer * (inner * from[q + 1]);
    to[p + 2] += outer * (inner * from[q + 2]);
    to[p + 3] += outer * (inner * from[q + 3]);
  }
  for (; i < length; i++) to[toAt + i] += outer * (inner * from[at + i]);
}

/** Σ |v_i|. */
export function absoluteSum(v: Float64Array): number {
  const { abs } = Math;
  const n = v.length;
  let i = 0;
  let sum = 0;
  for (; i < n - 3; i += 4) sum += abs(v[i]) + abs(v[i + 1]) + (abs(v[i + 2]) + abs(v[i + 3]));
  for (; i < n; i++) sum += abs(v[i]);
  return sum;
}

export function dot(a: Float64Array, aAt: number, b: Float64Array, bAt: number, length: number) {
  let sum = 0;
  let i = 0;
  for (; i < length - 3; i += 4) {
    const p = aAt + i;
    const q = bAt + i;
    sum = sum + a[p] * b[q] + a[p + 1] * b[q + 1] + a[p + 2] * b[q + 2] + a[p + 3] * b[q + 3];
  }
  for (; i < length; i++) sum += a[aAt + i] * b[bAt + i];
  return sum;
}

export function squaredDistance(
  a: Float64Array,
  aAt: number,
  b: Float64Array,
  bAt: number,
  length: number,
): number {
  let sum = 0;
  for (let i = 0; i < length; i++) {
    const difference = a[aAt + i] - b[bAt + i];
    sum += difference * difference;
  }
  return sum;
}

/** Writes a stretch of `from`, times `scale`. */
export function copyScaled(
  to: Float64Array,
  toAt: number,
  scale: number,
  from: Float64Array,
  at: number,
  length: number,
): void {
  let i = 0;
  for (; i < length - 3; i += 4) {
    const p = toAt + i;
    const q = at + i;
    to[p] = scale * from[q];
    to[p + 1] = scale * from[q + 1];
    to[p + 2] = scale * from[q + 2];
    to[p + 3] = scale * from[q + 3];
  }
  for (; i < length; i++) to[toAt + i] = scale * from[at + i];
}

/** Copies a short stretch without making the view that `set` would need. */
export function copy(
  to: Float64Array,
  toAt: number,
  from: Float64Array,
  at: number,
  length: number,
) {
  for (let i = 0; i < length; i++) to[toAt + i] = from[at + i];
}

const POOL_NUMBERS = 4096;
let pool = new ArrayBuffer(0);
let pooledBytes = 0;

/** Zeros that do not live long. A short array with memory of its own takes many times longer to make. */
export function pooled(length: number): Float64Array {
  if (length > POOL_NUMBERS / 8) return new Float64Array(length);
  if (pooledBytes + 8 * length > pool.byteLength) {
    pool = new ArrayBuffer(8 * POOL_NUMBERS);
    pooledBytes = 0;
  }
  pooledBytes += 8 * length;
  return new Float64Array(pool, pooledBytes - 8 * length, length);
}

/** Summed in the order given. */
export function meanOf(vectors: Float64Array[]): Float64Array {
  const mean = new Float64Array(vectors[0].length);
  for (const vector of vectors) for (let i = 0; i < mean.length; i++) mean[i] += vector[i];
  for (let i = 0; i < mean.length; i++) mean[i] /= vectors.length;
  return mean;
}

/** Ten times as fast as `Array.from`, which holds up a server when vectors are long. */
export function listOf(vector: Float64Array): number[] {
  const list = new Array<number>(vector.length);
  for (let i = 0; i < vector.length; i++) list[i] = vector[i];
  return list;
}

export function mean(values: Float64Array | number[]): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}

export function concatenated(parts: Float64Array[]): Float64Array {
  const all = new Float64Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
  return all;
}

/** Views of its consecutive stretches of `length` numbers. */
export const stretchesOf = (vector: Float64Array, length: number) =>
  Array.from({ length: vector.length / length }, (_, i) =>
    vector.subarray(i * length, (i + 1) * length),
  );

// Typed arrays are little-endian on every platform that peergrad's packages support.
export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** A copy, since received bytes need not start on a multiple of 8. */
export function numbersOf(bytes: Uint8Array): Float64Array {
  if (bytes.length % 8 !== 0) throw new Error('a vector is not a whole number of doubles');
  return new Float64Array(new Uint8Array(bytes).buffer);
}
