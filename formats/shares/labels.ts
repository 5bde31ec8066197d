import { allRowsOf, type ShardSummary, type TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { TableData } from '../../core/data/table-schema.js';
import { counted, listed } from '../../core/text.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import {
  both,
  compareLabels,
  isCaseMeant,
  labelKey,
  quoted,
  roughKey,
  lookalikesIn,
} from '../tables/names.js';
import { PLAIN_LABELS, positivesAmong, toPaste } from './positives.js';

/** What stands in a row for each of a file's labels: ±1, or its place among the classes. */
export function targetsOf({ labels, positives, classes, allLabels }: TablePlan, own: string[]) {
  const wanted = classes ?? positives ?? [labels?.positive ?? ''];
  const keys = wanted.map(labelKey);
  const known = new Set(classes ?? allLabels);
  // A plan that lists no such label has no two that are alike.
  const places = own.map((it) => (known.has(it) ? wanted.indexOf(it) : keys.indexOf(labelKey(it))));
  return classes ? places : labels && places.map((place) => (place < 0 ? -1 : 1));
}

/** Of all agents, in order. */
export const labelsOf = (summaries: ShardSummary[]) =>
  [...new Set(summaries.flatMap((summary) => summary.labels))].sort(compareLabels);

/** Refuses labels that are alike where no file tells such labels apart, since each may have its own way to write one class. */
function checkAcrossFiles(summaries: ShardSummary[], column: string): void {
  const twins = lookalikesIn(labelsOf(summaries)).find((it) => !isCaseMeant(it));
  if (!twins) return;
  const inFile = ({ digest }: ShardSummary) =>
    labelsOf(summaries.filter((it) => it.digest === digest));
  if (summaries.some((it) => lookalikesIn(inFile(it)).length > 0)) return;
  const [first, second] = twins.map(
    (label) => `${quoted(label)} in ${summaries.find((it) => it.labels.includes(label))!.source}`,
  );
  throw new InputError(
    `${column} holds ${first} and ${second}, and no file has both. Spell them alike if they are one class, or else further apart`,
    'data.target',
  );
}

function severalLabels(summaries: ShardSummary[]) {
  const labels = labelsOf(summaries);
  const column = `the target ${quoted(summaries[0].target!)}`;
  const all = listed(labels.map(quoted));
  if (labels.length > 1) return { labels, column, all };
  throw new InputError(`${column} holds only the label ${all}: two are needed`, 'data.target');
}

/** With more labels than this, one for every other row is a measurement, not a class. */
const FEW_CLASSES = 20;

/** The classes of `softmax` and `mlp`. */
export function agreeOnClasses(summaries: ShardSummary[]): Pick<TablePlan, 'classes'> {
  const { labels, column, all } = severalLabels(summaries);
  const rows = summaries.reduce((sum, it) => sum + allRowsOf(it), 0);
  if (labels.length > Math.min(TABLE_LIMITS.labels, Math.max(FEW_CLASSES, rows / 2)))
    throw new InputError(
      `${column} holds ${labels.length} labels in ${counted(rows, 'row')} (${all}), which is too many for classes. Check the targets, or use least-squares`,
      'data.target',
    );
  const broken = labels.find((it) => /^(#[A-Z/0]+[!?]|[-+]?inf(inity)?)$/i.test(it));
  if (broken)
    throw new InputError(
      `${column} holds ${quoted(broken)}, which is an error and no class. List it here to count it as missing`,
      'data.missingValues',
    );
  checkAcrossFiles(summaries, column);
  const unlike = [...new Map(labels.map((it) => [labelKey(it), it])).values()];
  const [twins] = lookalikesIn(unlike, roughKey);
  if (twins)
    throw new InputError(
      `${column} holds both ${both(twins)}, which would be two classes. Spell them alike, or further apart`,
      'data.target',
    );
  return { classes: labels };
}

/** Which labels are +1, from all agents' labels together. */
export function agreeOnLabels(
  summaries: ShardSummary[],
  data: TableData,
): Pick<TablePlan, 'labels' | 'positives' | 'allLabels'> {
  const told = data.positive;
  if (data.kind === 'stream') {
    if (told !== undefined)
      return { labels: { positive: listed([told].flat().map(String)), negative: 'any other' } };
    const { positive, negative } = PLAIN_LABELS;
    return { labels: { positive: positive.join(', '), negative: negative.join(', ') } };
  }

  const { labels, column, all } = severalLabels(summaries);
  const twins = lookalikesIn(labels);
  if (told === undefined && labels.length > 2) {
    const later = labels.filter((it) => labelKey(it) === labelKey(labels.at(-1)!));
    const advice =
      new Set(labels.map(labelKey)).size === 2
        ? `If ${both(twins[0])} are one class, add to data: ${toPaste(later)}`
        : 'Set data.positive to the one that is +1, use softmax, or choose another target';
    throw new InputError(
      `${column} holds ${labels.length} labels (${all}), and the cost takes two classes. ${advice}`,
      'data.target',
    );
  }
  if (told === undefined) checkAcrossFiles(summaries, column);
  const absent = (wanted: string) => {
    throw new InputError(
      `no row has the label ${quoted(wanted)}: ${column} holds ${all}`,
      'data.positive',
    );
  };
  const positives = positivesAmong(labels, told ?? [labels[1]], absent);
  const negatives = labels.filter((it) => !positives.includes(it));
  if (negatives.length === 0)
    throw new InputError(`leaves no label of ${column} to be −1`, 'data.positive');
  return {
    labels: { positive: listed(positives), negative: listed(negatives) },
    ...(positives.length > 1 && { positives }),
    ...((data.test || twins.length > 0) && { allLabels: labels }),
  };
}
