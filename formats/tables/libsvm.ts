import type { Indices } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { isFiller } from './dialect.js';
import { checkWidth, TABLE_LIMITS } from './limits.js';
import { linesOf } from './lines.js';
import { quoted } from './names.js';
import { Numbers } from './numbers.js';
import { Records } from './records.js';
import type { ReadSettings } from './settings.js';
import type { OpenFile } from './table.js';
import type { TextTable } from './text-table.js';

type IndexRange = Omit<Indices, 'stated'>;

const PAIR = /^\d+:[^:]+$/;

/** Some programs write a comma before each pair. */
const tokensOf = (text: string) =>
  text
    .split('#', 1)[0]
    .trim()
    .split(/[,;\t\u00a0]/.test(text) ? /[,;]\s*(?=\d+:)|[,;]+$|\s+/ : ' ')
    .filter(Boolean);

function widen(range: IndexRange, text: string): void {
  const comment = text.indexOf('#');
  const end = comment < 0 ? text.length : comment;
  for (let colon = text.indexOf(':'); colon >= 0 && colon < end;) {
    let start = colon;
    let index = 0;
    for (let unit = 1; start > 0; unit *= 10, start--) {
      const digit = text.charCodeAt(start - 1) - 48;
      if (digit < 0 || digit > 9) break;
      if (digit > 0) index += digit * unit;
    }
    if (start < colon) {
      if (index > range.highest) range.highest = index;
      if (index === 0) range.zeros++;
    }
    colon = text.indexOf(':', colon + 1);
  }
}

/** The indices that a file uses. */
export async function indicesOf({ path, shown, maybeYield }: OpenFile): Promise<IndexRange> {
  const range = { lowest: 1, highest: 0, zeros: 0 };
  let rows = 0;
  for await (const lines of linesOf(path, shown)) {
    for (const text of lines) {
      if (isFiller(text)) continue;
      widen(range, text);
      rows++;
    }
    if (range.highest > TABLE_LIMITS.columns) break;
    await maybeYield();
  }
  if (rows === 0) throw new InputError(`${shown} has no rows`);
  return { lowest: range.zeros > 0 ? 0 : 1, highest: range.highest, zeros: range.zeros / rows };
}

/** A column for each index, named by it, and then the label. */
export function libsvmTable(
  used: IndexRange,
  { features = [], firstIndex, firstName = 1 }: ReadSettings,
  shown: string,
): TextTable {
  const shift = firstName - (firstIndex ?? firstName);
  // A listed feature that this file never mentions is zero throughout.
  const listed = features.map((it) => Number(it) - shift).filter(Number.isInteger);
  const highest = listed.reduce((a, b) => Math.max(a, b), used.highest);
  const lowest = firstIndex ?? (listed.includes(0) ? 0 : used.lowest);
  const width = highest - lowest + 1;
  checkWidth(width + 1, shown);
  const pairsOf: NonNullable<TextTable['pairs']> = (text) => {
    const tokens = tokensOf(text);
    const [label] = tokens;
    if (!label || label.includes(':')) return 'it has no label';
    // Dropping such rows would leave a biased rest.
    if (label.includes(',')) {
      throw new InputError(
        `${shown} has a row with several labels, ${quoted(label)}, and a row can have only one. Write the one to learn`,
      );
    }
    const places: number[] = [];
    const cells: string[] = [];
    // Indices rise as a rule, and only one that does not can have come before.
    let seen: Set<number> | undefined;
    for (let i = 1; i < tokens.length; i++) {
      const token = tokens[i];
      if (token.startsWith('qid:')) continue;
      if (!PAIR.test(token)) return `${quoted(token)} is not index:value`;
      const colon = token.indexOf(':');
      const index = Number(token.slice(0, colon));
      if (index < lowest || index > highest) {
        return `the index ${index} is outside ${lowest} to ${highest}`;
      }
      const place = index - lowest;
      if (i > 1 && place <= places[places.length - 1]) seen ??= new Set(places);
      if (seen && seen.size === seen.add(place).size) return `it has the index ${index} twice`;
      places.push(place);
      cells.push(token.slice(colon + 1));
    }
    return { label, places, cells };
  };

  function cellsOf(text: string): string[] | string {
    const pairs = pairsOf(text);
    if (typeof pairs === 'string') return pairs;
    const cells = new Array<string>(width + 1).fill('0');
    pairs.places.forEach((place, j) => (cells[place] = pairs.cells[j]));
    cells[width] = pairs.label;
    return cells;
  }

  return {
    format: 'libsvm',
    columns: [...Array.from({ length: width }, (_, i) => String(lowest + shift + i)), 'label'],
    named: true,
    indices: {
      lowest: (firstIndex ?? used.lowest) + shift,
      highest: used.highest + shift,
      zeros: used.zeros,
      stated: firstIndex !== undefined,
    },
    numbers: new Numbers([], '.', '.'),
    records: () => new Records(shown),
    isRow: () => true,
    cells: cellsOf,
    pairs: pairsOf,
    cell(text, place) {
      if (place === width) return /[^\s#,;]+/.exec(text)?.[0];
      const cells = cellsOf(text);
      return typeof cells === 'string' ? undefined : cells[place];
    },
  };
}
