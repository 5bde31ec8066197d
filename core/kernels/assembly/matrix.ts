/**
 * AssemblyScript, compiled to WebAssembly SIMD. Matrices are doubles, row after row, at byte addresses.
 * The two lanes of a vector hold two entries of the result, never two parts of one sum. Every entry is
 * summed in index order, TERMS terms at a time, so its bits are those of plain loops on any machine.
 */

/** A block of A: its rows, and as many terms as keep a panel of B in the first-level cache. */
const ROWS: usize = 128;
const TERMS: usize = 192;
/** The bytes across a panel: six pairs. V8 loads all before it adds any, so more would spill. */
const PANEL: usize = 96;
/** The block's nonzeros, row after row: each value, and the offset of the row of B that it scales. */
const VALUES = memory.data(i32(ROWS * TERMS * 8), 16);
const OFFSETS = memory.data(i32(ROWS * TERMS * 4), 16);
const ENDS = memory.data(i32(ROWS * 4), 16);
const PACKED = memory.data(i32(TERMS * PANEL), 16);

/** ReLU and the dark parts of images make half of all terms zero, and those change no sum. */
function listNonzeros(
  a: usize,
  down: usize,
  across: usize,
  rows: usize,
  terms: usize,
  pitch: usize,
): void {
  let count: usize = 0;
  for (let i: usize = 0; i < rows; i++, a += down) {
    for (let from = a, offset: usize = 0; offset < terms * pitch; from += across, offset += pitch) {
      const value = load<f64>(from);
      store<f64>(count << 3, value, VALUES);
      store<u32>(count << 2, offset, OFFSETS);
      count += usize(value !== 0);
    }
    store<u32>(i << 2, count, ENDS);
  }
}

function addScaled(at: usize, scale: v128, sum: v128): void {
  v128.store(at, f64x2.add(v128.load(at), f64x2.mul(scale, sum)));
}

/** Adds the block's terms to some columns. Inlined with a constant `pairs`, it keeps their sums in registers. */
function panel(c: usize, scale: f64, b: usize, rows: usize, pitch: usize, pairs: i32): void {
  const zero = f64x2.splat(0);
  for (let i: usize = 0, term: usize = 0; i < rows; i++, c += pitch) {
    let s0 = zero,
      s1 = zero,
      s2 = zero,
      s3 = zero,
      s4 = zero,
      s5 = zero;
    for (const end = load<u32>(i << 2, ENDS); term < end; term++) {
      const x = v128.load64_splat(term << 3, VALUES);
      const row = b + load<u32>(term << 2, OFFSETS);
      s0 = f64x2.add(s0, f64x2.mul(x, v128.load(row)));
      if (pairs > 1) s1 = f64x2.add(s1, f64x2.mul(x, v128.load(row, 16)));
      if (pairs > 2) s2 = f64x2.add(s2, f64x2.mul(x, v128.load(row, 32)));
      if (pairs > 2) s3 = f64x2.add(s3, f64x2.mul(x, v128.load(row, 48)));
      if (pairs > 4) s4 = f64x2.add(s4, f64x2.mul(x, v128.load(row, 64)));
      if (pairs > 4) s5 = f64x2.add(s5, f64x2.mul(x, v128.load(row, 80)));
    }
    const scales = f64x2.splat(scale);
    addScaled(c, scales, s0);
    if (pairs > 1) addScaled(c + 16, scales, s1);
    if (pairs > 2) addScaled(c + 32, scales, s2);
    if (pairs > 2) addScaled(c + 48, scales, s3);
    if (pairs > 4) addScaled(c + 64, scales, s4);
    if (pairs > 4) addScaled(c + 80, scales, s5);
  }
}

function lastColumn(c: usize, scale: f64, b: usize, rows: usize, pitch: usize): void {
  for (let i: usize = 0, term: usize = 0; i < rows; i++, c += pitch) {
    let sum = 0.0;
    for (const end = load<u32>(i << 2, ENDS); term < end; term++)
      sum += load<f64>(term << 3, VALUES) * load<f64>(b + load<u32>(term << 2, OFFSETS));
    store<f64>(c, load<f64>(c) + scale * sum);
  }
}

/** Copies a panel's rows next to each other. */
function packed(b: usize, terms: usize, pitch: usize, width: usize): usize {
  for (let to = PACKED; to < PACKED + terms * PANEL; to += PANEL, b += pitch) {
    if (width === 8) store<f64>(to, load<f64>(b));
    else for (let j: usize = 0; j < width; j += 16) v128.store(to + j, v128.load(b + j));
  }
  return PACKED;
}

/** C += scale · A B, where C is m × n and B is k × n. A's entry (i, j) is `i · down + j · across` doubles from `a`. */
export function addProduct(
  c: usize,
  scale: f64,
  a: usize,
  down: usize,
  across: usize,
  b: usize,
  m: usize,
  k: usize,
  n: usize,
): void {
  const pitch = n << 3;
  // Rows that lie far apart compete for lines of the cache. A copy pays once several rows of A read it.
  const packs = m >= 8;
  for (let i: usize = 0; i < m; i += ROWS) {
    const rows = min(ROWS, m - i);
    for (let first: usize = 0; first < k; first += TERMS) {
      const terms = min(TERMS, k - first);
      const corner = a + ((i * down + first * across) << 3);
      listNonzeros(corner, down << 3, across << 3, rows, terms, packs ? PANEL : pitch);
      for (let j: usize = 0, width: usize = 0; j < pitch; j += width) {
        // The widest that fits.
        width = pitch - j >= PANEL ? PANEL : 1 << (31 - clz(pitch - j));
        const from = b + first * pitch + j;
        addPanel(
          c + i * pitch + j,
          scale,
          packs ? packed(from, terms, pitch, width) : from,
          rows,
          pitch,
          width,
        );
      }
    }
  }
}

function addPanel(c: usize, scale: f64, b: usize, rows: usize, pitch: usize, width: usize): void {
  if (width === PANEL) inline.always(panel(c, scale, b, rows, pitch, 6));
  else if (width === 64) inline.always(panel(c, scale, b, rows, pitch, 4));
  else if (width === 32) inline.always(panel(c, scale, b, rows, pitch, 2));
  else if (width === 16) inline.always(panel(c, scale, b, rows, pitch, 1));
  else lastColumn(c, scale, b, rows, pitch);
}

/** Writes the transpose of a matrix of m rows and n columns. */
export function transpose(to: usize, from: usize, m: usize, n: usize): void {
  const fromPitch = n << 3;
  const toPitch = m << 3;
  // Eight rows at a time fill a cache line of the result.
  let i: usize = 0;
  for (; i + 8 <= m; i += 8) {
    let p = from + i * fromPitch;
    for (let q = to + (i << 3), end = p + fromPitch; p < end; p += 8, q += toPitch) {
      v128.store(q, pairAt(p, fromPitch));
      v128.store(q, pairAt(p + 2 * fromPitch, fromPitch), 16);
      v128.store(q, pairAt(p + 4 * fromPitch, fromPitch), 32);
      v128.store(q, pairAt(p + 6 * fromPitch, fromPitch), 48);
    }
  }
  for (; i < m; i++)
    for (let j: usize = 0; j < n; j++)
      store<f64>(to + j * toPitch + (i << 3), load<f64>(from + i * fromPitch + (j << 3)));
}

function pairAt(at: usize, apart: usize): v128 {
  return v128.load64_lane(at + apart, v128.load64_zero(at), 1);
}

/** x ← (x − shifts) / scales, over n numbers. */
export function standardize(x: usize, shifts: usize, scales: usize, n: usize): void {
  const end = x + (n << 3);
  for (; x + 16 <= end; x += 16, shifts += 16, scales += 16)
    v128.store(x, f64x2.div(f64x2.sub(v128.load(x), v128.load(shifts)), v128.load(scales)));
  if (x < end) store<f64>(x, (load<f64>(x) - load<f64>(shifts)) / load<f64>(scales));
}
