/** A table's model, and the table itself, in the user's terms. */
import type { Catalogue } from '../core/catalogue.js';
import type { Problem } from '../core/data/problem.js';
import type { ShardSummary, TablePlan } from '../core/data/table-types.js';
import { testRowsOf } from '../core/data/test-rows.js';
import { unstandardized } from '../core/data/units.js';
import { traitsOf } from '../core/objectives/traits.js';
import type { FittedModel } from '../core/result.js';
import { counted, listed } from '../core/text.js';
import { describeArray } from '../formats/arrays/images.js';
import { labelsOf } from '../formats/shares/labels.js';

/** Undefined for a general cost, whose w is in its own units. The weights of a model that is not linear belong to no one column. */
export function modelInFileUnits(
  { table, cost }: Problem,
  w: Float64Array,
  catalogue: Catalogue,
): FittedModel | undefined {
  if (!table || table.target === null) return undefined;
  const { target, labels, classes, features, dimension } = table;
  if (!traitsOf(catalogue.cost(cost.kind)).linear)
    return { target, coefficients: [], ...(labels && { labels }) };
  const linear = (own: Float64Array) => {
    const terms = unstandardized(table, own);
    const coefficients = features.map(({ column }, i) => ({ column, value: terms[i] }));
    return { coefficients, intercept: terms.at(-1)! };
  };
  if (!classes) return { target, ...linear(w), ...(labels && { labels }) };
  const byClass = classes.map((label, c) => ({ label, ...linear(w.subarray(c * dimension)) }));
  return { target, coefficients: [], classes: byClass };
}

/** All labels in order, and each agent's training rows of them. What version 1 stored has no such counts. */
export function classesOf(summaries: ShardSummary[] = []) {
  if (!summaries[0]?.labelRows?.length) return undefined;
  const labels = labelsOf(summaries);
  const places = new Map(labels.map((label, c) => [label, c]));
  const rows = summaries.map((summary) => {
    const own = labels.map(() => 0);
    summary.labels.forEach((label, i) => (own[places.get(label)!] = summary.labelRows![i]));
    return own;
  });
  return { labels, rows };
}

const FORMATS = {
  delimited: 'delimited text',
  libsvm: 'LIBSVM',
  'json-lines': 'JSON Lines',
  arff: 'ARFF',
  parquet: 'Parquet',
  leaf: "LEAF's JSON",
  idx: 'IDX',
  npy: 'NumPy',
};

function scalingOf({ features }: TablePlan, { array }: ShardSummary): string {
  if (features.some(({ shift }) => shift !== 0)) return 'standardized';
  // Pixels are all divided by one number, and not standardized.
  const plain = array?.range ? features[0].scale : 1;
  if (features.every(({ scale }) => scale === plain)) return 'not standardized';
  return 'scaled without centring';
}

/** What `peergrad validate` says of the data. The plan's notes are not repeated here. */
export function describeTable(
  plan: TablePlan,
  summaries: ShardSummary[],
  agents: string[],
  draws?: number[],
): string[] {
  const heldOut = testRowsOf(summaries, draws)?.count ?? 0;
  const validation = testRowsOf(summaries, draws, 'validation');
  const [first] = summaries;
  const sources = listed([...new Set(summaries.map(({ source }) => source))]);
  const unnamed = first.format === 'delimited' && !first.named ? ', no header' : '';
  const header = first.array ? `, ${describeArray(first.array)}` : unnamed;
  const names = listed(
    plan.features.map(({ column }) => column),
    first.array ? 3 : 40,
  );
  const lines = [`Data: ${sources} (${FORMATS[first.format]}${header})`];
  if (plan.target === null) lines.push(`Columns: ${names}`);
  else {
    const how = `${scalingOf(plan, first)}, ${plan.intercept ? 'with an' : 'no'} intercept`;
    const size = plan.classes ? '' : `; M = ${plan.dimension}`;
    lines.push(`Features: ${names} (${how}${size})`, `Target: ${plan.target}`);
  }
  if (plan.labels) lines.push(`Labels: ${plan.labels.positive} → +1; ${plan.labels.negative} → -1`);
  if (plan.classes) lines.push(`Classes: ${listed(plan.classes, 20)}`);
  const tests = [...new Set(summaries.flatMap(({ test }) => test?.source ?? []))];
  if (tests.length > 0) lines.push(`Test: ${counted(heldOut, 'row')} of ${listed(tests)}`);
  if (first.rows === null) return [...lines, 'Rows: taken as they arrive'];

  const rows = summaries.reduce((sum, summary) => sum + summary.rows!, 0);
  const each = summaries.map((summary, k) => `${agents[k]}: ${summary.rows}`);
  lines.push(`Rows: ${rows.toLocaleString('en-US')} (by agent, ${listed(each, 64)})`);
  if (heldOut > 0 && !first.test) lines.push(`Held out: ${counted(heldOut, 'more row')}`);
  if (validation) lines.push(`Validation: ${counted(validation.count, 'more row')}`);
  return lines;
}
