import { defineGeneralCost, dot } from '../plugin.js';

/** How far along the sight line s, from the camera c, the point nearest to w lies. */
function depth(w: Float64Array, row: Float64Array): number {
  const n = w.length;
  let along = 0;
  for (let i = 0; i < n; i++) along += row[n + i] * (w[i] - row[i]);
  return along / dot(row, n, row, n, n);
}

export const bearing = defineGeneralCost({
  name: 'bearing',
  description: 'Squared distance from w to the line through camera c along s.',
  convex: true,
  quadratic: true,
  localizes: true,
  layouts: [
    { columns: ['cx', 'cy', 'cz', 'sx', 'sy', 'sz'], dimension: 3 },
    { columns: ['cx', 'cy', 'sx', 'sy'], dimension: 2 },
  ],
  refuse: (row) =>
    row.subarray(row.length / 2).every((s) => s === 0) ? 'its direction is zero' : undefined,
  loss(w, row) {
    const along = depth(w, row);
    let sum = 0;
    for (let i = 0; i < w.length; i++) {
      const off = w[i] - row[i] - along * row[w.length + i];
      sum += off * off;
    }
    return sum;
  },
  gradient(out, w, row) {
    const along = depth(w, row);
    for (let i = 0; i < w.length; i++) out[i] = 2 * (w[i] - row[i] - along * row[w.length + i]);
  },
});
