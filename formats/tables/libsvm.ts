import { InputError } from '../../core/errors.js';
import { quoted } from './names.js';
import { Numbers } from './numbers.js';
import { numberPattern, skimBy } from './skim.js';
import type { Table } from './table.js';

export interface IndexRange {
  lowest: number;
  highest: number;
  /** Whether they are known to rise along every row, so that none has an index twice. */
  rising?: boolean;
}

const tokensOf = (text: string) => text.split('#', 1)[0].trim().split(/\s+/);
const PAIR = /^(\d+):([^:]+)$/;

export function looksLikeLibsvm(text: string): boolean {
  const [label, ...pairs] = tokensOf(text).filter((token) => !token.startsWith('qid:'));
  const isPair = (token: string) => Number.isFinite(Number(PAIR.exec(token)?.[2]));
  return pairs.length > 0 && !label.includes(':') && pairs.every(isPair);
}

/** Widens `range` to the indices of a row. scikit-learn counts them from 0. */
export function widen(range: IndexRange, text: string): void {
  const comment = text.indexOf('#');
  const end = comment < 0 ? text.length : comment;
  let last = -1;
  for (let colon = text.indexOf(':'); colon >= 0 && colon < end;) {
    let start = colon;
    let index = 0;
    for (let unit = 1; start > 0; unit *= 10, start--) {
      const digit = text.charCodeAt(start - 1) - 48;
      if (digit < 0 || digit > 9) break;
      if (digit > 0) index += digit * unit;
    }
    if (start < colon) {
      if (index <= last) range.rising = false;
      last = index;
      if (index > range.highest) range.highest = index;
      if (index < range.lowest) range.lowest = index;
    }
    colon = text.indexOf(':', colon + 1);
  }
}

/** A column for each index, named by it, and then the label. */
export function libsvmTable({ lowest, highest, rising }: IndexRange, shown: string): Table {
  const width = highest - lowest + 1;
  const pairsOf: NonNullable<Table['pairs']> = (text) => {
    const tokens = tokensOf(text);
    const [label] = tokens;
    if (label.includes(':')) return 'it has no label';
    // Dropping such rows would leave a biased rest.
    if (label.includes(',')) {
      throw new InputError(
        `${shown} has a row with several labels, ${quoted(label)}, and a row can have only one. Write the one to learn`,
      );
    }
    const [places, cells]: [number[], string[]] = [[], []];
    // Indices rise as a rule, and only one that does not can have come before.
    let seen: Set<number> | undefined;
    for (let i = 1; i < tokens.length; i++) {
      const pair = PAIR.exec(tokens[i]);
      if (!pair && tokens[i].startsWith('qid:')) continue;
      if (!pair) return `${quoted(tokens[i])} is not index:value`;
      const index = Number(pair[1]);
      if (index < lowest || index > highest) {
        return `the index ${index} is outside ${lowest} to ${highest}`;
      }
      const place = index - lowest;
      if (i > 1 && place <= places[places.length - 1]) seen ??= new Set(places);
      if (seen && seen.size === seen.add(place).size) return `it has the index ${index} twice`;
      places.push(place);
      cells.push(pair[2]);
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
    columns: [...Array.from({ length: width }, (_, i) => String(lowest + i)), 'label'],
    named: true,
    numbers: new Numbers([], '.', '.'),
    notes: [],
    isRow: () => true,
    cells: cellsOf,
    pairs: pairsOf,
    skim(needs, missing) {
      // A cell that is not written is 0, and the pattern sees only those that are.
      if (!rising || missing.includes(0)) return undefined;
      if (needs[width] === 'nothing' || needs.slice(0, width).includes('cell')) return undefined;
      const number = numberPattern('.', missing);
      const label = needs[width] === 'cell' ? '([^\\s#:,]+)' : number;
      return skimBy(
        `${label}(?: qid:\\d+)?(?:[ \\t]+\\d+:${number})*[ \\t]*(?:#.*)?`,
        (cell) => cell,
      );
    },
    cell(text, place) {
      if (place === width) return /[^\s#]+/.exec(text)?.[0];
      const cells = cellsOf(text);
      return typeof cells === 'string' ? undefined : cells[place];
    },
  };
}
