/** A table's model, and the table itself, in the user's terms. */
import type { ShardSummary, TablePlan } from '../core/data/table-types.js';
import { unstandardized } from '../core/data/units.js';
import type { FittedModel } from '../core/result.js';
import { counted, listed } from '../core/text.js';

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
  summaries: ShardSummary[],
  agents: string[],
  heldOut: number,
): string[] {
  const [first] = summaries;
  const sources = listed([...new Set(summaries.map(({ source }) => source))]);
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
  const tests = [...new Set(summaries.flatMap(({ test }) => test?.source ?? []))];
  if (tests.length > 0) lines.push(`Test: ${counted(heldOut, 'row')} of ${listed(tests)}`);
  if (first.rows === null) return [...lines, 'Rows: taken as they arrive'];

  const rows = summaries.reduce((sum, summary) => sum + summary.rows!, 0);
  const each = summaries.map((summary, k) => `${agents[k]}: ${summary.rows}`);
  lines.push(`Rows: ${rows.toLocaleString('en-US')} (by agent, ${listed(each, 64)})`);
  if (heldOut > 0 && !first.test) lines.push(`Held out: ${counted(heldOut, 'more row')}`);
  return lines;
}
