/** Which labels the setting `positive` names. */
import { InputError } from '../../core/errors.js';
import type { StreamData, TableData } from '../../core/data/table-schema.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { areOneNumber, both, isCaseMeant, labelKey, quoted, roughKey } from '../tables/names.js';

type Positive = NonNullable<TableData['positive']>;
type Told = string | number | boolean;

/** A stream's labels cannot be sorted before they arrive, so only these need no `positive`. */
export const PLAIN_LABELS = {
  positive: ['1', 'true', 'yes'],
  negative: ['0', '-1', 'false', 'no'],
};

export const toPaste = (labels: string[]) =>
  `positive: [${labels.map((it) => JSON.stringify(it)).join(', ')}]`;

const refusal = (why: string) => new InputError(why, 'data.positive');

/** The labels that one entry names. A list is the user's word that those which it leaves out are −1. */
function namedBy(told: Told, labels: string[], inList: boolean): string[] {
  const alike = labels.filter((it) => labelKey(it) === labelKey(told));
  // YAML has dropped the spelling of True and of 1.10.
  if (alike.length < 2 || typeof told === 'boolean') return alike;
  if (typeof told === 'number' || !alike.includes(told))
    throw refusal(
      `${told} could be either of the labels ${both(alike)}. List those that are +1 in quotes, as in ${toPaste([alike[1]])}`,
    );
  if (inList || isCaseMeant(alike) || areOneNumber(alike[0], alike[1])) return [told];
  throw refusal(
    `there are both the labels ${both(alike)}. If they are one class, write ${toPaste(alike)}, and otherwise ${toPaste([told])}`,
  );
}

/** Throws for a label that is −1 only by a slip in its spelling. `absent` is told of an entry that names none. */
export function positivesAmong(
  labels: string[],
  positive: Positive,
  absent?: (told: string) => void,
): string[] {
  const entries = [positive].flat();
  const named = entries.flatMap((told) => {
    const found = namedBy(told, labels, Array.isArray(positive));
    if (found.length === 0) absent?.(String(told));
    return found;
  });
  const keys = new Set(entries.map(labelKey));
  const rough = new Map(entries.map((it) => [roughKey(it), String(it)]));
  const slip = labels.find((it) => !keys.has(labelKey(it)) && rough.has(roughKey(it)));
  if (slip === undefined) return labels.filter((it) => named.includes(it));
  throw refusal(
    `the label ${quoted(slip)} is nearly ${quoted(rough.get(roughKey(slip))!)}, which is +1. List both here if they are one class, or else rename it`,
  );
}

function plainSign(label: string): number {
  if (PLAIN_LABELS.positive.includes(labelKey(label))) return 1;
  if (PLAIN_LABELS.negative.includes(labelKey(label))) return -1;
  throw refusal(
    `a stream's labels are not known in advance, and ${quoted(label)} is not one of 0/1, ±1, ` +
      'true/false or yes/no. Name the label that is +1',
  );
}

/** Gives ±1 for each label of a stream, as a file of the labels so far would. */
export function streamSigns({ positive }: StreamData): (label: string) => number {
  if (positive === undefined) return plainSign;
  const listed = Array.isArray(positive) ? positive.filter((it) => typeof it === 'string') : [];
  const met: string[] = [];
  const signs = new Map<string, number>();
  const near = new Set([positive].flat().map(roughKey));
  return (label) => {
    if (signs.has(label)) return signs.get(label)!;
    if (!near.has(roughKey(label))) return -1;
    // A listed label may yet arrive, so one that is plainly another does not stand in for it.
    const toCome = listed.filter((it) => isCaseMeant([it, label]) || areOneNumber(it, label));
    const positives = positivesAmong([...new Set([...toCome, ...met, label])], positive);
    const mistaken = met.find((it) => signs.get(it) === 1 && !positives.includes(it));
    if (mistaken !== undefined)
      throw refusal(
        `${quoted(mistaken)} was taken for ${quoted(label)}, and now the stream has both. If they are one class, write ${toPaste([mistaken, label])}. Otherwise ${isCaseMeant([mistaken, label]) ? `write ${toPaste([label])}` : 'spell them further apart'}`,
      );
    const sign = positives.includes(label) ? 1 : -1;
    if (met.length < TABLE_LIMITS.labels) {
      met.push(label);
      signs.set(label, sign);
    }
    return sign;
  };
}
