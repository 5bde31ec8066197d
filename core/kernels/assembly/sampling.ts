/**
 * The rows of `linear-model`, with the bits that `Random.normals` gives them. An alea stream is a
 * multiply-with-carry generator of 32 bits, so it is stepped in integers here, which is exact and quicker.
 */

// Those of core/math.ts, since AssemblyScript's round otherwise.
declare function exp(x: f64): f64;
declare function log(x: f64): f64;

/** The ziggurat's tables, which the host fills. */
const EDGES = memory.data(257 * 8, 16);
const HEIGHTS = memory.data(257 * 8, 16);
export const edges: usize = EDGES;
export const heights: usize = HEIGHTS;

const MULTIPLIER: u64 = 2091639;

/** A stream is four 32-bit numbers: its last three draws, and the carry. */
function uniform(stream: usize): f64 {
  const t = MULTIPLIER * u64(load<u32>(stream)) + u64(load<u32>(stream, 12));
  store<u32>(stream, load<u32>(stream, 4));
  store<u32>(stream, load<u32>(stream, 8), 4);
  store<u64>(stream, t, 8);
  return f64(u32(t)) / 4294967296.0;
}

/** The rare point outside its layer's rectangle: the draw, or 0 if it is rejected. */
function settle(stream: usize, layer: usize, x: f64): f64 {
  if (layer > 0) {
    const low = load<f64>(layer, HEIGHTS);
    const y = low + uniform(stream) * (load<f64>(layer, HEIGHTS + 8) - low);
    // Calling the host is slow, and can change the answer only where y all but meets the curve.
    const near = NativeMath.exp(-0.5 * x * x);
    return y < (abs(y - near) > 1e-12 ? near : exp(-0.5 * x * x)) ? x : 0;
  }
  const tail = load<f64>(EDGES, 8);
  let beyond: f64;
  do beyond = -log(1 - uniform(stream)) / tail;
  while (!(-2 * log(1 - uniform(stream)) > beyond * beyond));
  return copysign(tail + beyond, x);
}

function normals(stream: usize, out: usize, end: usize, deviation: f64): void {
  while (out < end) {
    let s0 = load<u32>(stream),
      s1 = load<u32>(stream, 4),
      s2 = load<u32>(stream, 8),
      carry = u64(load<u32>(stream, 12));
    let x = 0.0;
    for (; out < end; out += 8) {
      const t = MULTIPLIER * u64(s0) + carry;
      carry = t >> 32;
      s0 = s1;
      s1 = s2;
      s2 = u32(t);
      // The top 8 bits pick the layer, and the others a point in [−1, 1).
      const layer = (s2 >> 24) << 3;
      x = f64(i32(s2 << 8) ^ i32.MIN_VALUE) * (1 / 2147483648.0) * load<f64>(layer, EDGES);
      if (!(abs(x) < load<f64>(layer, EDGES + 8))) break;
      store<f64>(out, deviation * x);
    }
    store<u32>(stream, s0);
    store<u32>(stream, s1, 4);
    store<u32>(stream, s2, 8);
    store<u32>(stream, u32(carry), 12);
    if (out === end) return;
    x = settle(stream, (s2 >> 24) << 3, x);
    if (x === 0) continue;
    store<f64>(out, deviation * x);
    out += 8;
  }
}

/**
 * `batch` rows for each agent in each trial, each from its own stream. An agent's law is its model of
 * `dimension` numbers, and then the noise's deviation as a share of the regressors'.
 */
export function drawRows(
  out: usize,
  streams: usize,
  laws: usize,
  agents: usize,
  trials: usize,
  batch: usize,
  dimension: usize,
  deviation: f64,
  signed: bool,
): void {
  const last = dimension << 3;
  for (let law = laws; agents > 0; agents--, law += last + 8) {
    for (let trial: usize = 0; trial < trials; trial++, streams += 16) {
      for (let row: usize = 0; row < batch; row++, out += last + 8) {
        inline.always(normals(streams, out, out + last + 8, deviation));
        let y = 0.0;
        for (let i: usize = 0; i <= last; i += 8) y += load<f64>(out + i) * load<f64>(law + i);
        store<f64>(out + last, signed ? (y < 0 ? -1 : 1) : y);
      }
    }
  }
}
