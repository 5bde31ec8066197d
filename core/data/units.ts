import type { TablePlan } from './table-types.js';

/** Undoes the standardization of the point: the coefficients, and then the intercept. */
export function unstandardized(plan: TablePlan, w: ArrayLike<number>): Float64Array {
  const { features, constant } = plan;
  const terms = new Float64Array(features.length + 1);
  let intercept = plan.intercept ? w[features.length] : 0;
  features.forEach(({ shift, scale }, i) => {
    terms[i] = w[i] / scale;
    intercept -= terms[i] * shift;
  });
  if (constant) terms[constant.place] += intercept / constant.value;
  else terms[features.length] = intercept;
  return terms;
}
