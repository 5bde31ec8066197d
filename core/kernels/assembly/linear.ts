/**
 * The gradient of a linear cost at many points, each with its own `batch` rows of `dimension` numbers and a
 * target. The cost's own slope is taken between the two calls. Sums are in the order of `LinearLoss`.
 */

/** hᵀw for each row. */
export function predict(
  out: usize,
  rows: usize,
  w: usize,
  points: usize,
  batch: usize,
  dimension: usize,
): void {
  const last = dimension << 3;
  for (; points > 0; points--, w += last) {
    for (let row: usize = 0; row < batch; row++, rows += last + 8, out += 8) {
      let sum = 0.0;
      for (let i: usize = 0; i < last; i += 8) sum += load<f64>(rows + i) * load<f64>(w + i);
      store<f64>(out, sum);
    }
  }
}

/** Σ slope · h over each point's rows. */
export function sumRows(
  out: usize,
  rows: usize,
  slopes: usize,
  points: usize,
  batch: usize,
  dimension: usize,
): void {
  const last = dimension << 3;
  for (; points > 0; points--, out += last) {
    for (let row: usize = 0; row < batch; row++, rows += last + 8, slopes += 8) {
      const slope = v128.load64_splat(slopes);
      let i: usize = 0;
      for (; i + 16 <= last; i += 16) {
        const term = f64x2.mul(slope, v128.load(rows + i));
        v128.store(out + i, row > 0 ? f64x2.add(v128.load(out + i), term) : term);
      }
      if (i === last) continue;
      const term = load<f64>(slopes) * load<f64>(rows + i);
      store<f64>(out + i, row > 0 ? load<f64>(out + i) + term : term);
    }
  }
}
