/**
 * out = A x, where each agent has `width` numbers. Row k of A has the terms
 * from `starts[k]` up to `starts[k + 1]`, which are summed from the left, as one agent's inbox does.
 */
export function mix(
  out: usize,
  x: usize,
  starts: usize,
  senders: usize,
  weights: usize,
  agents: usize,
  width: usize,
): void {
  const pitch = width << 3;
  for (let k: usize = 0; k < agents; k++, out += pitch) {
    const first: usize = load<u32>(starts + (k << 2));
    const end: usize = load<u32>(starts + (k << 2), 4);
    let i: usize = 0;
    for (; i + 64 <= pitch; i += 64)
      inline.always(sum(out + i, x + i, senders, weights, first, end, pitch, 8));
    for (; i + 16 <= pitch; i += 16)
      inline.always(sum(out + i, x + i, senders, weights, first, end, pitch, 2));
    if (i < pitch) inline.always(sum(out + i, x + i, senders, weights, first, end, pitch, 1));
  }
}

/** Of `count` columns. Inlined with a constant `count`, it keeps their sums in registers. */
function sum(
  out: usize,
  x: usize,
  senders: usize,
  weights: usize,
  term: usize,
  end: usize,
  pitch: usize,
  count: i32,
): void {
  // Adding to −0 changes no number, not even a zero's sign.
  const nothing = f64x2.splat(-0.0);
  let s0 = nothing,
    s1 = nothing,
    s2 = nothing,
    s3 = nothing;
  for (; term < end; term++) {
    const a = v128.load64_splat(weights + (term << 3));
    const row = x + usize(load<u32>(senders + (term << 2))) * pitch;
    s0 = f64x2.add(s0, f64x2.mul(a, count > 1 ? v128.load(row) : v128.load64_zero(row)));
    if (count > 2) s1 = f64x2.add(s1, f64x2.mul(a, v128.load(row, 16)));
    if (count > 2) s2 = f64x2.add(s2, f64x2.mul(a, v128.load(row, 32)));
    if (count > 2) s3 = f64x2.add(s3, f64x2.mul(a, v128.load(row, 48)));
  }
  if (count > 1) v128.store(out, s0);
  else v128.store64_lane(out, s0, 0);
  if (count > 2) v128.store(out, s1, 16);
  if (count > 2) v128.store(out, s2, 32);
  if (count > 2) v128.store(out, s3, 48);
}
