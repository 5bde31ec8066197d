/** Deals a file's rows out to the agents. */
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import { Random } from '../../core/random.js';
import { counted, listed } from '../../core/text.js';
import { dealClasses } from './dirichlet.js';
import { compareLabels, finder, labelKey, quoted } from '../tables/names.js';
import type { Deal, SplitKeys } from './source.js';

export interface Dealing {
  agents: string[];
  seed: number;
}

/** The agent for each value of the split column: by name, or else in sorted order. */
function agentsOf(values: string[], agents: string[], notes: string[]): number[] {
  const byName = finder(agents);
  const byKey = finder(agents.map(labelKey));
  const owners = values.map((value) => byName(value) ?? byKey(labelKey(value)) ?? -1);
  const strays = values.filter((_, i) => owners[i] < 0);
  if (strays.length === 0) return owners;

  const served = new Set(owners);
  const idle = agents.filter((_, k) => !served.has(k));
  const numbered = agents.every((name, k) => name === String(k));
  if (values.length === agents.length && (numbered || idle.length === agents.length)) {
    const sorted = values.toSorted(compareLabels);
    const pairs = sorted.map((value, k) => `${value} → ${agents[k]}`);
    notes.push(`The split column's values go to the agents in sorted order: ${listed(pairs)}.`);
    const rank = new Map(sorted.map((value, k) => [value, k]));
    return values.map((value) => rank.get(value)!);
  }
  const unowned = listed(strays.map(quoted));
  if (idle.length === 0 && !numbered) {
    notes.push(`Left out the rows of ${unowned}: no agent has that name.`);
    return owners;
  }
  throw new InputError(
    `the column has ${counted(values.length, 'value')} for ${counted(agents.length, 'agent')}, ` +
      `and no agent is named ${unowned}${idle.length ? `; no row is for ${listed(idle)}` : ''}. ` +
      'Name the agents after the values, or have one agent for each value',
    'data.split.column',
  );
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
  const usable = Uint32Array.from(keys.keys()).filter((row) => !Number.isNaN(keys[row]));
  const owner = (row: number) => owners[row] ?? -1;

  const sorted = labels.toSorted(compareLabels);
  const ranks = labels.map((label) => sorted.indexOf(label));

  if (typeof split === 'object' && 'dirichlet' in split) {
    const classes = labels.map((): number[] => []);
    for (const row of usable) classes[ranks[keys[row]]].push(row);
    const random = new Random([seed, 'dirichlet']);
    const { hands, empty } = dealClasses(classes, split.dirichlet, agents.length, random);
    hands.forEach((rows, k) => rows.forEach((row) => (owners[row] = k)));
    if (empty.length > 0)
      notes.push(
        `The Dirichlet draw left no row for ${listed(empty.map((k) => `agent ${agents[k]}`))}. Each such agent has one from the largest share.`,
      );
    return { owner, notes };
  }
  if (typeof split === 'object') {
    const byValue = agentsOf(values, agents, notes);
    for (const row of usable) owners[row] = byValue[keys[row]];
    return { owner, notes };
  }
  if (split === 'round-robin' || split === 'none') {
    usable.forEach((row, r) => (owners[row] = split === 'none' ? 0 : r % agents.length));
    return { owner, notes };
  }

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
  return { owner, notes, ...(split === 'sorted' && { position: (row) => positions[row] }) };
}
