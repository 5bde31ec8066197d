/** Names of columns and of labels, which people spell in more than one way. */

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

/**
 * The one rule for labels, categories' values and split values: two cells are the same if they have the same name.
 * `value` is the cell's number, if it is one. "1", "+1" and "1.0" have one name, as have both Unicode forms
 * of an accent. Case is kept, and so are the zeros that close a fraction, since "1.10" may be a version.
 */
export function nameOfCell(cell: string, value?: number): string {
  if (value === undefined) return cell.normalize();
  if (Number.isSafeInteger(value)) return String(value);
  // A double would round long codes together.
  if (/^\d+$/.test(cell)) return cell;
  const fraction = /[.,](\d+0)$/.exec(cell)?.[1];
  const written = `${String(value).split('.')[0]}.${fraction}`;
  return Number(written) === value ? written : String(value);
}

/** A name without what tells equal numbers apart. */
export const shortest = (name: string) => (isNumber(name) ? String(Number(name)) : name);

/** Whether two names are those of one number, as "1.1" and "1.10" are. */
export const areOneNumber = (a: string, b: string) => a !== b && shortest(a) === shortest(b);

/** The same for names that are alike but for case, spacing or closing zeros. Such names are still two. */
export function labelKey(label: string | number | boolean): string {
  const text = String(label);
  return isNumber(text) ? shortest(text) : nameKey(text);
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

/** The groups of two or more names that have one `key`. */
export function lookalikesIn(
  names: string[],
  key: (name: string) => string = labelKey,
): string[][] {
  const groups = new Map<string, string[]>();
  for (const name of names) if (!groups.get(key(name))?.push(name)) groups.set(key(name), [name]);
  return [...groups.values()].filter((group) => group.length > 1);
}

/** A slip turns "yes" into "Yes" or "YES". A capital after a small letter, as in "hId", is meant. */
export const isCaseMeant = (twins: string[]) =>
  twins.some((name) => /\p{Ll}\p{Lu}/u.test(name)) && new Set(twins.map(nameKey)).size === 1;

/** The name among the `known` that another file's stands for: itself, or the only one that it is nearly. */
export function matchOf(name: string, known: string[]): string | undefined {
  if (known.includes(name)) return name;
  const [alike, near] = [labelKey, roughKey].map((key) =>
    known.filter((it) => key(it) === key(name)),
  );
  const found = alike.length > 0 ? alike : near;
  return found.length === 1 && !areOneNumber(found[0], name) ? found[0] : undefined;
}

const byCodeUnit = (a: string, b: string) => (a < b ? -1 : Number(a > b));

/** Numbers by value, before text by code unit, where case only breaks a tie: the same in every locale. */
export function compareLabels(a: string, b: string): number {
  if (isNumber(a) !== isNumber(b)) return isNumber(a) ? -1 : 1;
  const order = isNumber(a) ? Number(a) - Number(b) : byCodeUnit(nameKey(a), nameKey(b));
  return order || byCodeUnit(a, b);
}

/** A user's text within a message: short, on one line, and free of control characters. */
export const quoted = (text: string) =>
  JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

export const both = (twins: string[]) => twins.slice(0, 2).map(quoted).join(' and ');
