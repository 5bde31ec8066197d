/** Weka's ARFF, in which OpenML ships its data sets: a header that declares the columns, then dense or sparse rows. */
import { InputError } from '../../core/errors.js';
import { checkWidth, headSize } from './limits.js';
import { linesOf } from './lines.js';
import { quoted } from './names.js';
import { Numbers } from './numbers.js';
import type { DeclaredRole, OpenFile, StoredTable } from './table.js';

interface Attribute {
  name: string;
  type: 'numeric' | 'nominal' | 'string' | 'date';
  /** Of a nominal attribute, in their order. */
  values?: Set<string>;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const isSkipped = (text: string) => /^\s*(%|$)/.test(text);

/** The text in the quotes that open at `start`, and the place after them. Undefined if they never close. */
function inQuotes(text: string, start: number): { value: string; end: number } | undefined {
  let value = '';
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === text[start]) return { value: value.trim(), end: at + 1 };
    value += text[at] === '\\' ? (ESCAPES[text[++at]] ?? text[at]) : text[at];
  }
  return undefined;
}

const BARE = /[^\s,{}%]+/y;

/** A line's words, up to any comment. Commas and braces are words too, so a quoted value keeps a quote before it. */
function wordsOf(text: string): string[] | undefined {
  const words: string[] = [];
  for (let at = 0; at < text.length && text[at] !== '%';) {
    if (text[at] === "'" || text[at] === '"') {
      const found = inQuotes(text, at);
      if (!found) return undefined;
      words.push(`'${found.value}`);
      at = found.end;
      continue;
    }
    BARE.lastIndex = at;
    const word = BARE.exec(text)?.[0] ?? text[at];
    if (word.trim() !== '') words.push(word);
    at += word.length;
  }
  return words;
}

const valueOf = (word: string) => (word[0] === "'" ? word.slice(1) : word === '?' ? '' : word);

/** What stands between the commas. */
function itemsOf(words: string[]): string[][] {
  const items: string[][] = [[]];
  for (const word of words) {
    if (word === ',') items.push([]);
    else items[items.length - 1].push(word);
  }
  return items;
}

/** Where a list has no commas, white space parts its values. */
const valuesOf = (words: string[]) =>
  words.includes(',')
    ? itemsOf(words).map((item) => item.map(valueOf).join(' '))
    : words.map(valueOf);

function attributeOf([name = '', type = '', ...rest]: string[]): Attribute | string {
  const about = `the attribute ${quoted(valueOf(name))}`;
  if (type === '{') {
    if (rest.pop() !== '}') return `${about} has a list of values that does not close`;
    return { name: valueOf(name), type: 'nominal', values: new Set(valuesOf(rest)) };
  }
  const kind = valueOf(type).toLowerCase();
  if (/^(numeric|real|integer)\b/.test(kind)) return { name: valueOf(name), type: 'numeric' };
  if (kind === 'string' || kind === 'date') return { name: valueOf(name), type: kind };
  return `${about} has the type ${quoted(kind)}, and not numeric, string, date or a list of values`;
}

/** The attributes, the line of `@data`, and the first rows. */
async function headOf({ path, shown }: OpenFile) {
  const attributes: Attribute[] = [];
  const rows: string[] = [];
  let dataLine = 0;
  let line = 0;
  const refusal = (why: string) => new InputError(`${shown}, line ${line}: ${why}`);
  for await (const lines of linesOf(path, shown)) {
    for (const text of lines) {
      line++;
      if (isSkipped(text)) continue;
      if (dataLine > 0) {
        if (rows.length === headSize(attributes.length))
          return { attributes, dataLine, head: { rows, whole: false } };
        rows.push(text);
        continue;
      }
      // The rest of a relation's line is never used, and often has stray quotes.
      if (/^\s*@relation/i.test(text)) continue;
      const [keyword, ...rest] = wordsOf(text) ?? [];
      if (keyword === undefined) throw refusal('it has a quote that does not close');
      if (/^@data$/i.test(keyword) && rest.length === 0) dataLine = line;
      else if (/^@attribute$/i.test(keyword)) {
        const attribute = attributeOf(rest);
        if (typeof attribute === 'string') throw refusal(attribute);
        checkWidth(attributes.push(attribute), shown);
      } else if (!/^@(in|out)puts?$/i.test(keyword))
        throw refusal('an ARFF header has only @relation, @attribute and then @data');
    }
  }
  if (rows.length === 0) throw new InputError(`${shown} has no rows after a line @data`);
  return { attributes, dataLine, head: { rows, whole: true } };
}

/** `absent` has the cells of a row that names none. */
function sparseCells(words: string[], absent: string[]): string[] | string {
  if (words.indexOf('}') !== words.length - 1) return 'it does not end at its first closing brace';
  const cells = absent.slice();
  const seen = new Set<number>();
  for (const [index, ...value] of words.length > 2 ? itemsOf(words.slice(1, -1)) : []) {
    const place = /^\d+$/.test(index) ? Number(index) : Infinity;
    if (place >= cells.length || value.length !== 1)
      return `each of its entries needs an index below ${cells.length} and one value`;
    if (seen.has(place)) return `it has the index ${place} twice`;
    seen.add(place);
    cells[place] = valueOf(value[0]);
  }
  return cells;
}

function cut(text: string, absent: string[]): string[] | string {
  if (!/['"{%?\s]/.test(text)) return text.split(',');
  const words = wordsOf(text);
  if (!words) return 'it has a quote that does not close';
  if (words.lastIndexOf('{') > 0) return 'it has a weight in braces, and rows cannot be weighted';
  return words[0] === '{' ? sparseCells(words, absent) : valuesOf(words);
}

export async function arffTable(file: OpenFile): Promise<StoredTable<string>> {
  const { path, shown, maybeYield } = file;
  const { attributes, dataLine, head } = await headOf(file);
  if (attributes.length === 0) throw new InputError(`${shown} has no @attribute`);
  // A sparse row leaves out zeros, and a nominal attribute's first value is its zero.
  const absent = attributes.map(({ type, values = [] }) =>
    type === 'numeric' ? '0' : ([...values][0] ?? ''),
  );
  const nominal = [...attributes.keys()].filter((place) => attributes[place].values);
  const declared = new Map<number, DeclaredRole>();
  attributes.forEach(({ type }, place) => {
    if (type === 'nominal') declared.set(place, 'a category');
    if (type === 'date') declared.set(place, 'a timestamp');
  });

  function cells(text: string): string[] | string {
    const row = cut(text, absent);
    if (typeof row === 'string') return row;
    // Weka takes a comma for white space, so a row may end in one.
    if (row.length > attributes.length && row.at(-1) === '') row.pop();
    if (row.length !== attributes.length)
      return `it has ${row.length} values, and the header has ${attributes.length} attributes`;
    const stray = nominal.find((at) => row[at] !== '' && !attributes[at].values!.has(row[at]));
    if (stray === undefined) return row;
    return `${quoted(row[stray])} is not among the values of the attribute ${quoted(attributes[stray].name)}`;
  }

  return {
    format: 'arff',
    columns: attributes.map(({ name }) => name),
    named: true,
    numbers: new Numbers([], '.', '.'),
    declared,
    declaredValues: new Set(attributes.flatMap(({ values = [] }) => [...values].filter(Boolean))),
    head,
    unit: 'line',
    cells,
    cell(text, place) {
      const row = cut(text, absent);
      return typeof row === 'string' ? undefined : row[place];
    },
    async scan(visit, hash) {
      let line = 0;
      for await (const lines of linesOf(path, shown, hash)) {
        for (const text of lines) if (++line > dataLine && !isSkipped(text)) visit(text, line);
        await maybeYield();
      }
    },
  };
}
