/** The runs of several experiments side by side. What differs between them stands where a sweep's values do. */
import { LAYOUT_NAMES, without } from '../core/data/layout-names.js';
import { fieldOfAlgorithm, setPath } from '../core/experiment/paths.js';
import type { Result } from '../core/result.js';
import { compared, type Compared } from './compared.js';
import { differences } from './differences.js';
import { groupBy, shorten } from './format.js';
import { nameOf, runName } from './names.js';
import { runsTable } from './result-tables.js';
import type { ReportTable } from './table.js';

export interface ComparedResult {
  id: string;
  result: Result;
}

/** What one run was given: its experiment with the swept values in place. */
function entryOf({ id, result }: ComparedResult, run: Compared, seeds: unknown[]) {
  const { name, sweep, algorithms, ...common } = result.experiment;
  const { label, ...spec } = algorithms.find((it) => it.label === run.label)!;
  const setup = { ...common, algorithm: spec };
  for (const [path, value] of Object.entries(run.parameters)) {
    const field = fieldOfAlgorithm(path, label);
    setPath(setup, field ? `algorithm.${field}` : path, value);
  }
  const { algorithm, ...rest } = setup;
  const shared = {
    ...rest,
    data: without(rest.data, LAYOUT_NAMES),
    ...(seeds.length > 0 && { seed: seeds.length > 1 ? seeds : seeds[0] }),
    engine: result.engine === 'simulator' ? 'simulated' : 'real',
    plugins: result.plugins,
  };
  return { id, name: shorten(name, 32), engine: result.engine, run, shared, algorithm };
}

type Entry = ReturnType<typeof entryOf>;

function entriesOf(member: ComparedResult): Entry[] {
  const { runs } = member.result;
  const seeds = [...new Set(runs.flatMap(({ parameters }) => parameters.seed ?? []))];
  return compared(runs).map((run) => entryOf(member, run, seeds));
}

/** An algorithm is held against those of its label, or else against the others that have no namesake. */
function counterparts(entries: Entry[]): Entry[][] {
  const spans = (some: Entry[]) => some.some(({ id }) => id !== some[0].id);
  const byLabel = [...groupBy(entries, ({ run }) => run.label).values()];
  const single = byLabel.filter((some) => !spans(some)).flat();
  return spans(single) ? [...byLabel.filter(spans), single] : byLabel;
}

function algorithmDifferences(entries: Entry[]): Map<Entry, object> {
  const each = counterparts(entries).flatMap((some) =>
    differences(some.map(({ algorithm }) => algorithm)).map(({ name, ...fields }, i) => {
      const own = Object.entries(fields).map(([path, value]) => [`algorithms.*.${path}`, value]);
      const named = name !== undefined && name !== some[i].run.label && { algorithm: name };
      return [some[i], { ...named, ...Object.fromEntries(own) }] as const;
    }),
  );
  return new Map(each);
}

const shortId = (id: string) => id.slice(0, 6);
const withId = (name: string, id: string) => `${name} ${shortId(id)}`;

/** With its id, where another has the same name. */
export function memberName({ id, result }: ComparedResult, all: ComparedResult[]): string {
  const name = shorten(result.experiment.name, 32);
  const alike = all.filter((it) => shorten(it.result.experiment.name, 32) === name);
  return alike.length > 1 ? withId(name, id) : name;
}

/** A run has its experiment's name where those differ, and its id where nothing else tells it from another. */
export function comparisonOf(members: ComparedResult[]): (Compared & { id: string })[] {
  const entries = members.flatMap(entriesOf);
  const shared = differences(entries.map((it) => it.shared));
  const own = algorithmDifferences(entries);
  const named = entries.some(({ name }) => name !== entries[0].name);
  const runs = entries.map((entry, i) => ({
    ...entry.run,
    label: named ? `${entry.name}: ${nameOf(entry.run)}` : nameOf(entry.run),
    parameters: { ...own.get(entry), ...shared[i] },
    engine: entry.engine,
    id: entry.id,
  }));
  const alike = groupBy(runs, runName);
  return runs.map((run, i) => {
    const { name, id, run: given } = entries[i];
    const isAlone = alike.get(runName(run))!.length === 1;
    return isAlone ? run : { ...run, label: `${withId(name, id)}: ${nameOf(given)}` };
  });
}

/** The summary's table, with each run's experiment. */
export function comparisonTable(
  runs: ReturnType<typeof comparisonOf>,
  timed?: boolean,
): ReportTable {
  // Each run has its own engine.
  const { columns } = runsTable({ runs, engine: 'network' }, timed);
  const cells = runs.map(({ id }) => shortId(id));
  return { columns: [...columns, { header: 'experiment', words: true, cells }] };
}
