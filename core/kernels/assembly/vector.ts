/** a += scale · b. */
export function addScaled(a: usize, scale: f64, b: usize, length: usize): void {
  const end = a + (length << 3);
  const both = f64x2.splat(scale);
  for (; a + 16 <= end; a += 16, b += 16)
    v128.store(a, f64x2.add(v128.load(a), f64x2.mul(both, v128.load(b))));
  if (a < end) store<f64>(a, load<f64>(a) + scale * load<f64>(b));
}

/** Σ |v_i|, in an order of its own: it only tells whether all are small. */
export function absoluteSum(v: usize, length: usize): f64 {
  const end = v + (length << 3);
  let s0 = f64x2.splat(0),
    s1 = s0;
  for (; v + 32 <= end; v += 32) {
    s0 = f64x2.add(s0, f64x2.abs(v128.load(v)));
    s1 = f64x2.add(s1, f64x2.abs(v128.load(v, 16)));
  }
  s0 = f64x2.add(s0, s1);
  let sum = f64x2.extract_lane(s0, 0) + f64x2.extract_lane(s0, 1);
  for (; v < end; v += 8) sum += abs(load<f64>(v));
  return sum;
}
