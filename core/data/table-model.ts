/** A table's model, and the table itself, in the user's terms. */
import type { FittedModel } from '../result.js';
import { counted, listed } from '../text.js';
import type { Survey, TablePlan } from './table-types.js';

/** Undoes the standardization of the point at `at`: the coefficients, and then the intercept. */
export function unstandardized(plan: TablePlan, w: ArrayLike<number>, at = 0): Float64Array {
  const { features } = plan;
  const terms = new Float64Array(features.length + 1);
  let intercept = plan.intercept ? w[at + features.length] : 0;
  features.forEach(({ shift, scale }, i) => {
    terms[i] = w[at + i] / scale;
    intercept -= terms[i] * shift;
  });
  terms[features.length] = intercept;
  return terms;
}

/** Undefined for a general cost, whose w is in its own units. */
export function modelInFileUnits(plan: TablePlan, w: ArrayLike<number>): FittedModel | undefined {
  if (plan.target === null) return undefined;
  const terms = unstandardized(plan, w);
  const coefficients = plan.features.map(({ column }, i) => ({ column, value: terms[i] }));
  const labels = plan.labels && { labels: plan.labels };
  return { target: plan.target, coefficients, intercept: terms.at(-1)!, ...labels };
}

const FORMATS = { delimited: 'delimited text', libsvm: 'LIBSVM', 'json-lines': 'JSON Lines' };

/** What `peergrad validate` says of the data. The plan's notes are not repeated here. */
export function describeTable(
  plan: TablePlan,
  surveys: Survey[],
  agents: string[],
  heldOut: number,
): string[] {
  const [first] = surveys;
  const sources = listed([...new Set(surveys.map(({ source }) => source))]);
  const header = first.format === 'delimited' && !first.named ? ', no header' : '';
  const names = listed(
    plan.features.map(({ column }) => column),
    40,
  );
  const lines = [`Data: ${sources} (${FORMATS[first.format]}${header})`];
  if (plan.target === null) lines.push(`Columns: ${names}`);
  else {
    const scaled = plan.features.some(({ shift, scale }) => shift !== 0 || scale !== 1);
    const how = `${scaled ? '' : 'not '}standardized, ${plan.intercept ? 'with an' : 'no'} intercept`;
    lines.push(`Features: ${names} (${how}; M = ${plan.dimension})`, `Target: ${plan.target}`);
  }
  if (plan.labels) lines.push(`Labels: ${plan.labels.positive} → +1; ${plan.labels.negative} → -1`);
  if (first.rows === null) return [...lines, 'Rows: taken as they arrive'];

  const rows = surveys.reduce((sum, survey) => sum + survey.rows!, 0);
  const each = surveys.map((survey, k) => `${agents[k]}: ${survey.rows}`);
  lines.push(`Rows: ${rows.toLocaleString('en-US')} (by agent, ${listed(each, 64)})`);
  if (heldOut > 0) lines.push(`Held out: ${counted(heldOut, 'more row')}`);
  return lines;
}
