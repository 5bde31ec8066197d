/** Deals a file's rows out to the agents. */
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/data/table-schema.js';
import { Random } from '../../core/random.js';
import { counted, listed } from '../../core/text.js';
import { dealClasses } from './dirichlet.js';
import { dealFewClasses } from './few-classes.js';
import { shuffle } from './shuffle.js';
import { compareLabels, labelKey, nameOfCell, quoted, lookalikesIn } from '../tables/names.js';
import { valueOf } from '../tables/numbers.js';
import type { Deal, SplitKeys } from './source.js';

export interface Dealing {
  agents: string[];
  seed: number;
}

/** Deals out whole values: the one with the most rows first, each to the agent that has the fewest so far. */
function spread(values: string[], sizes: Uint32Array, agents: number, notes: string[]): number[] {
  const order = [...values.keys()].sort(
    (a, b) => sizes[b] - sizes[a] || compareLabels(values[a], values[b]),
  );
  const owners = values.map(() => -1);
  const loads = new Array<number>(agents).fill(0);
  const held = new Array<number>(agents).fill(0);
  for (const value of order) {
    let lightest = 0;
    for (let k = 1; k < agents; k++) if (loads[k] < loads[lightest]) lightest = k;
    owners[value] = lightest;
    loads[lightest] += sizes[value];
    held[lightest]++;
  }
  const range = (counts: number[], noun: string) => {
    const least = Math.min(...counts);
    const most = Math.max(...counts);
    return `${least < most ? `${least.toLocaleString('en-US')} to ` : ''}${counted(most, noun)}`;
  };
  notes.push(
    `The split column's ${counted(values.length, 'value')} are dealt out whole: each agent has ${range(held, 'value')} and ${range(loads, 'row')}.`,
  );
  return owners;
}

/** The agent for each value of the split column, by name if they are named so. `sizes` counts each value's rows. */
function agentsOf(
  values: string[],
  sizes: Uint32Array,
  agents: string[],
  notes: string[],
): number[] {
  const byName = new Map(agents.map((name, k) => [nameOfCell(name, valueOf(name)), k]));
  const byKey = new Map(agents.map((name, k) => [labelKey(name), k]));
  // A value finds an agent whose name is only alike, unless that would join it to another value.
  const twins = new Set(lookalikesIn(values).flat());
  const owners = values.map(
    (value) => byName.get(value) ?? (twins.has(value) ? -1 : (byKey.get(labelKey(value)) ?? -1)),
  );
  const strays = values.filter((_, i) => owners[i] < 0);
  if (strays.length === 0) return owners;

  const served = new Set(owners);
  const idle = agents.filter((_, k) => !served.has(k));
  const numbered = agents.every((name, k) => name === String(k));
  const unrelated = numbered || idle.length === agents.length;
  if (unrelated && values.length > agents.length)
    return spread(values, sizes, agents.length, notes);
  if (unrelated && values.length === agents.length) {
    const sorted = values.toSorted(compareLabels);
    const pairs = sorted.map((value, k) => `${value} → ${agents[k]}`);
    notes.push(`The split column's values go to the agents in sorted order: ${listed(pairs)}.`);
    const rank = new Map(sorted.map((value, k) => [value, k]));
    return values.map((value) => rank.get(value)!);
  }
  const unowned = listed(strays.map(quoted));
  if (idle.length === 0) {
    notes.push(`Left out the rows of ${unowned}: no agent has that name.`);
    return owners;
  }
  throw new InputError(
    `the column has ${counted(values.length, 'value')} for ${counted(agents.length, 'agent')}, ` +
      `and no agent is named ${unowned}${idle.length ? `; no row is for ${listed(idle)}` : ''}. ` +
      'Name the agents after the values, or number them and have no more agents than values',
    'data.split.column',
  );
}

function usableRows(keys: number[]): Uint32Array {
  const rows = new Uint32Array(keys.length);
  let count = 0;
  for (let row = 0; row < keys.length; row++) if (!Number.isNaN(keys[row])) rows[count++] = row;
  return rows.subarray(0, count);
}

/** `labels` gives the order of class codes. The first agents get the rows left over. */
export function deal(
  split: FileData['split'],
  { keys, values }: SplitKeys,
  labels: string[],
  { agents, seed }: Dealing,
): Deal {
  const notes: string[] = [];
  const owners = new Int32Array(keys.length).fill(-1);
  const usable = usableRows(keys);
  const owner = (row: number) => owners[row] ?? -1;

  const sorted = labels.toSorted(compareLabels);
  const ranks = labels.map((label) => sorted.indexOf(label));

  const rowsByClass = () => {
    const classes = labels.map((): number[] => []);
    for (const row of usable) classes[ranks[keys[row]]].push(row);
    return classes;
  };
  const dealt = (hands: number[][]) => {
    hands.forEach((rows, k) => rows.forEach((row) => (owners[row] = k)));
    return { owner, notes };
  };

  if (typeof split === 'object' && 'dirichlet' in split) {
    const random = new Random([seed, 'dirichlet']);
    const { hands, empty } = dealClasses(rowsByClass(), split.dirichlet, agents.length, random);
    if (empty.length > 0)
      notes.push(
        `The Dirichlet draw left no row for ${listed(empty.map((k) => `agent ${agents[k]}`))}. Each such agent has one from the largest share.`,
      );
    return dealt(hands);
  }
  if (typeof split === 'object' && 'classes' in split) {
    const classes = rowsByClass().filter((rows) => rows.length > 0);
    const random = new Random([seed, 'classes']);
    return dealt(dealFewClasses(classes, split.classes, agents.length, random));
  }
  if (typeof split === 'object') {
    const sizes = new Uint32Array(values.length);
    for (const row of usable) sizes[keys[row]]++;
    const byValue = agentsOf(values, sizes, agents, notes);
    for (const row of usable) owners[row] = byValue[keys[row]];
    return { owner, notes };
  }
  if (split === 'round-robin' || split === 'none') {
    usable.forEach((row, r) => (owners[row] = split === 'none' ? 0 : r % agents.length));
    return { owner, notes };
  }

  if (split === 'shuffled') shuffle(usable, new Random([seed, 'shuffled']));
  if (split === 'sorted') {
    const order = labels.length > 0 ? keys.map((code) => ranks[code]) : keys;
    usable.sort((a, b) => order[a] - order[b] || a - b);
  }
  const positions = new Uint32Array(keys.length);
  const [size, over] = [Math.floor(usable.length / agents.length), usable.length % agents.length];
  for (let k = 0, r = 0; k < agents.length; k++) {
    for (let position = 0; position < size + Number(k < over); position++, r++) {
      owners[usable[r]] = k;
      positions[usable[r]] = position;
    }
  }
  return { owner, notes, ...(split !== 'contiguous' && { position: (row) => positions[row] }) };
}
