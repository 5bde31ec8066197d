import { allRowsOf, type ShardSummary, type TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { StreamData, TableData } from '../../core/experiment/table-schema.js';
import { counted, listed } from '../../core/text.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { compareLabels, labelKey, quoted, roughKey, twinsIn } from '../tables/names.js';

/** A stream's labels cannot be sorted before they arrive, so only these need no `positive`. */
const PLAIN_LABELS = {
  positive: ['1', 'true', 'yes'],
  negative: ['0', '-1', 'false', 'no'],
};

/** Gives ±1 for each label by `positive`. Throws for one that is −1 only by a slip in its spelling. */
export function signsBy(positive: NonNullable<TableData['positive']>): (label: string) => number {
  const told = [positive].flat().map(String);
  const keys = new Set(told.map(labelKey));
  const rough = new Map(told.map((it) => [roughKey(it), it]));
  return (label) => {
    if (keys.has(labelKey(label))) return 1;
    const twin = rough.get(roughKey(label));
    if (twin === undefined) return -1;
    throw new InputError(
      `the label ${quoted(label)} is nearly ${quoted(twin)}, which is +1. List both here if they are one class, or else rename it`,
      'data.positive',
    );
  };
}

/** Gives ±1 for each label of a stream. */
export function streamSigns({ positive }: StreamData): (label: string) => number {
  if (positive !== undefined) return signsBy(positive);
  return (label) => {
    if (PLAIN_LABELS.positive.includes(labelKey(label))) return 1;
    if (PLAIN_LABELS.negative.includes(labelKey(label))) return -1;
    throw new InputError(
      `a stream's labels are not known in advance, and ${quoted(label)} is not one of 0/1, ±1, ` +
        'true/false or yes/no. Name the label that is +1',
      'data.positive',
    );
  };
}

/** What stands in a row for each of a file's labels: ±1, or its place among the classes. */
export function targetsOf({ labels, positives, classes }: TablePlan, own: string[]) {
  const keys = (classes ?? positives ?? [labels?.positive ?? '']).map(labelKey);
  const places = own.map((label) => keys.indexOf(labelKey(label)));
  return classes ? places : labels && places.map((place) => (place < 0 ? -1 : 1));
}

/** Of all agents, in order. */
export function labelsOf(summaries: ShardSummary[]): string[] {
  const spellings = summaries.flatMap((summary) => summary.labels).reverse();
  return [...new Map(spellings.map((it) => [labelKey(it), it])).values()].sort(compareLabels);
}

/** "1.1" and "1.10" are one number, but as names of versions or sections they are two classes. */
export function checkFractions(summaries: ShardSummary[]): void {
  const spellings = new Set(summaries.flatMap(({ fractions = [] }) => fractions));
  const twins = twinsIn([...spellings].sort());
  if (!twins) return;
  throw new InputError(
    `the target ${quoted(summaries[0].target!)} holds both ${twins.map(quoted).join(' and ')}, which are one number. ` +
      'Spell them alike if they are one class, or else put a letter before every label',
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
  const twins = twinsIn(labels);
  if (twins)
    throw new InputError(
      `${column} holds both ${twins.map(quoted).join(' and ')}, which would be two classes. Spell them alike, or further apart`,
      'data.target',
    );
  return { classes: labels };
}

/** Which labels are +1, from all agents' labels together. */
export function agreeOnLabels(
  summaries: ShardSummary[],
  data: TableData,
): Pick<TablePlan, 'labels' | 'positives' | 'allLabels'> {
  const told = data.positive === undefined ? undefined : [data.positive].flat().map(String);
  if (data.kind === 'stream') {
    if (told) return { labels: { positive: listed(told), negative: 'any other' } };
    const { positive, negative } = PLAIN_LABELS;
    return { labels: { positive: positive.join(', '), negative: negative.join(', ') } };
  }

  const { labels, column, all } = severalLabels(summaries);
  if (!told && labels.length > 2) {
    throw new InputError(
      `${column} holds ${labels.length} labels (${all}), and the cost takes two classes. ` +
        'Set data.positive to the one that is +1, use softmax, or choose another target',
      'data.target',
    );
  }
  const absent = told?.find((wanted) => !labels.some((it) => labelKey(it) === labelKey(wanted)));
  if (absent !== undefined) {
    throw new InputError(
      `no row has the label ${quoted(absent)}: ${column} holds ${all}`,
      'data.positive',
    );
  }
  const signOf = signsBy(told ?? labels[1]);
  const [positives, negatives] = [1, -1].map((sign) => labels.filter((it) => signOf(it) === sign));
  if (negatives.length === 0)
    throw new InputError(`leaves no label of ${column} to be −1`, 'data.positive');
  return {
    labels: { positive: listed(positives), negative: listed(negatives) },
    ...(positives.length > 1 && { positives }),
    ...(data.test && { allLabels: labels }),
  };
}
