/** The fields in which several setups differ, with values short enough for a legend. */
import { isJsonObject, type JsonObject } from '../core/json.js';
import { counted, listed } from '../core/text.js';
import { formatValue, shorten } from './format.js';

const LONGEST = 32;

/** Equal for equal values, in whatever order their fields were written. */
const keyOf = (value: unknown) =>
  JSON.stringify(value ?? null, (_, inner) =>
    isJsonObject(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );

/** Its length, and its few items that some of the other lists lack. */
function summaryOf(list: unknown[], all: Set<string>[]): string {
  const own = list.filter((item) => all.some((other) => !other.has(keyOf(item))));
  const items = listed(own.slice(0, 2).map(formatValue));
  const few = own.length > 0 && own.length <= 2 && items.length <= LONGEST;
  return counted(list.length, 'item') + (few ? ` with ${items}` : '');
}

/** Distinct values stay distinct: those that would read alike are numbered. */
function briefly(distinct: unknown[]): unknown[] {
  const lists = distinct.filter(Array.isArray).map((list) => new Set(list.map(keyOf)));
  const texts = distinct.map((value) => {
    const text = value == null ? 'none' : formatValue(value);
    const isLongList = Array.isArray(value) && text.length > LONGEST;
    return isLongList ? summaryOf(value, lists) : shorten(text, 2 * LONGEST);
  });
  return texts.map((text, i) => {
    if (typeof distinct[i] === 'number') return distinct[i];
    const alike = [...texts.keys()].filter((j) => texts[j] === text);
    return alike.length > 1 ? `${text} #${alike.indexOf(i) + 1}` : text;
  });
}

/** Such as the overrides of links, where one field of one item may be all that differs. */
const areParallel = (values: unknown[]) =>
  values.every(
    (it) =>
      Array.isArray(it) &&
      it.length <= 4 &&
      it.length === (values[0] as unknown[]).length &&
      it.every(isJsonObject),
  );

/** For each of the values, what it has at each path where they are not all alike. */
export function differences(values: unknown[], path: string[] = []): JsonObject[] {
  // The runs of a sweep share most of their objects, so each is read once.
  const objects = [...new Set(values)];
  const found = values.map((): JsonObject => ({}));
  if (objects.every(isJsonObject) || areParallel(objects)) {
    const holders = values as JsonObject[];
    const kinds = new Set(holders.map(({ kind, name }) => kind ?? name));
    for (const key of new Set((objects as JsonObject[]).flatMap(Object.keys))) {
      // That a ring has no `probability` follows from its kind.
      const has = (i: number) => Object.hasOwn(holders[i], key);
      const places = [...holders.keys()].filter((i) => kinds.size === 1 || has(i));
      const inner = places.map((i) => (has(i) ? holders[i][key] : undefined));
      differences(inner, [...path, key]).forEach((it, i) => Object.assign(found[places[i]], it));
    }
    return found;
  }
  const keys = new Map(objects.map((it) => [it, keyOf(it)]));
  const distinct = new Map(objects.map((it) => [keys.get(it), it]));
  if (distinct.size < 2) return found;
  const brief = briefly([...distinct.values()]);
  const shown = new Map([...distinct.keys()].map((key, i) => [key, brief[i]]));
  return values.map((it) => ({ [path.join('.')]: shown.get(keys.get(it)) }));
}
