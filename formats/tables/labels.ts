import type { ShardSummary, TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { StreamData, TableData } from '../../core/experiment/table-schema.js';
import { listed } from '../../core/text.js';
import { compareLabels, labelKey, quoted, roughKey } from './names.js';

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

  const spellings = summaries.flatMap((summary) => summary.labels).reverse();
  const labels = [...new Map(spellings.map((it) => [labelKey(it), it])).values()];
  labels.sort(compareLabels);
  const column = `the target ${quoted(summaries[0].target!)}`;
  const all = listed(labels.map(quoted));
  if (labels.length === 1) {
    throw new InputError(`${column} holds only the label ${all}: two are needed`, 'data.target');
  }
  if (!told && labels.length > 2) {
    throw new InputError(
      `${column} holds ${labels.length} labels (${all}), and the cost takes two classes. ` +
        'Set data.positive to the one that is +1, or choose another target',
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
