/** Names of columns and of labels, which people spell in more than one way. */
import { InputError } from '../../core/errors.js';

/** Spellings that differ only in case, spacing or the composition of accents are one name. */
export const nameKey = (name: string) =>
  name.normalize('NFC').trim().replace(/\s+/g, ' ').toLowerCase();

/** Finds a name's place: by its exact spelling first, so that "T" and "t" can both be columns. */
export function finder(names: readonly string[]): (name: string) => number | undefined {
  const exact = new Map(names.map((name, i) => [name, i]));
  let loose: Map<string, number> | undefined;
  return (name) =>
    exact.get(name) ??
    (loose ??= new Map(names.map((it, i) => [nameKey(it), i]))).get(nameKey(name));
}

const isNumber = (label: string) => label.trim() !== '' && Number.isFinite(Number(label));

/** "+1", "1.0" and 1 are one label, as are "Yes" and "yes". */
export function labelKey(label: string | number | boolean): string {
  const text = String(label);
  return isNumber(text) ? String(Number(text)) : nameKey(text);
}

/** The same for "high", "High" and "high.", which are more likely a slip than two values. */
export const roughKey = (label: string | number | boolean) =>
  labelKey(
    String(label)
      .slice(0, 200)
      .normalize('NFKC')
      .replace(/^['"([*]+|[.,;:!?*'")\]]+$/g, '')
      .replaceAll('_', ' '),
  );

/** The first two that are alike in that way. */
export function twinsIn(names: string[]): [string, string] | undefined {
  const first = new Map<string, string>();
  for (const name of names) {
    const twin = first.get(roughKey(name));
    if (twin !== undefined) return [twin, name];
    first.set(roughKey(name), name);
  }
  return undefined;
}

/** Numbers by value, before text by code unit: the same in every locale. */
export function compareLabels(a: string, b: string): number {
  if (isNumber(a) && isNumber(b)) return Number(a) - Number(b);
  if (isNumber(a) !== isNumber(b)) return isNumber(a) ? -1 : 1;
  const [left, right] = [nameKey(a), nameKey(b)];
  return left < right ? -1 : Number(left > right);
}

/** A user's text within a message: short, on one line, and free of control characters. */
export const quoted = (text: string) =>
  JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

export const doubtfulFeature = (column: string, as: string) =>
  new InputError(
    `the column ${quoted(column)} may be ${as}, or a feature. List the columns to learn from, with it or without`,
    'data.features',
  );
