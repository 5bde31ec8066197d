/** A file of test rows, read into the columns, scales and labels that the training rows settled. */
import { placesUpTo } from '../../core/data/row-set.js';
import { hasClasses } from '../../core/data/table-types.js';
import type { ShardSummary, TablePlan, TestSummary } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { FileData, TableData } from '../../core/data/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Cost } from '../../core/plugin.js';
import { counted, listed } from '../../core/text.js';
import { describeArray, whyApart } from '../arrays/images.js';
import { needsNames } from './headers.js';
import { checkRoom, openSource, readWhole, type Locate } from './index.js';
import { targetsOf } from './labels.js';
import { streamSigns } from './positives.js';
import { areOneNumber, both, finder, matchOf, quoted } from '../tables/names.js';
import { RowBuffer } from './row-buffer.js';
import type { RowStore } from './source.js';
import { settingsFor } from '../tables/settings.js';
import type { Table } from '../tables/table.js';
import { TableFile } from './table-file.js';

type Files = Pick<FileData, 'path' | 'labels'>;

interface Training {
  data: TableData;
  cost: Cost;
  plan: TablePlan;
  /** Of the agent's own training rows. */
  summary: ShardSummary;
}

/** The training columns that the plan uses, each once. */
const columnsOf = ({ features }: TablePlan) => [
  ...new Set(features.map((it) => (it.category ?? it).column)),
];

const notBothArrays = (shown: string, source: string) =>
  new InputError(`of ${shown} and ${source}, only one is an array.`);

/** By name, or by place if the test file has no header. */
function matching(
  table: Table,
  shown: string,
  { data, plan, summary }: Training,
): Partial<FileData> {
  const { source, named, format, places } = summary;
  if (summary.array) throw notBothArrays(shown, source);
  if ((table.format === 'libsvm') !== (format === 'libsvm'))
    throw new InputError(`of ${shown} and ${source}, only one is in the LIBSVM format.`);
  const byName = table.named;
  if (byName && !named) throw needsNames(shown, table.columns, [source]);
  if (!byName && table.columns.length !== places!.columns) {
    throw new InputError(
      `${shown} has ${counted(table.columns.length, 'column')}, and ${source} has ${places!.columns}. Without a header in both, they must have the same.`,
    );
  }
  const inTraining = finder(summary.columns);
  const locate = (name: string, place: number) =>
    format === 'libsvm' || (byName && !places!.nameless.includes(place)) ? name : place + 1;
  const feature = (name: string) => locate(name, places!.features[inTraining(name)!]);
  const categories = new Set(plan.features.flatMap(({ category }) => category?.column ?? []));
  return {
    features: columnsOf(plan).map(feature),
    target: locate(summary.target!, places!.target!),
    categories: [...categories].map(feature),
    totals: summary.settings?.[source]?.totals ?? settingsFor(data, source).totals,
  };
}

/** The training rows' spelling of a label or a category's value, if they have it. */
function spelling(text: string, known: string[], shown: string, notes: string[]) {
  const match = matchOf(text, known);
  if (match !== undefined && match !== text)
    notes.push(`${quoted(text)} in ${shown} is taken for ${quoted(match)}.`);
  return match;
}

/** Ends a message on names that the training rows lack, if one of them only has other closing zeros. */
function onZeros(unseen: string[], known: string[]): string {
  const twins = unseen.flatMap((name) =>
    known.filter((it) => areOneNumber(it, name)).map((it) => [name, it]),
  );
  return twins.length > 0
    ? ` ${both(twins[0])} are told apart by their closing zeros. Spell them alike if they are one.`
    : '';
}

/** What stands for each of the file's labels. One that no training row has would be scored by a guess. */
function knownTargets(labels: string[], shown: string, { data, plan }: Training, notes: string[]) {
  if (data.kind === 'stream') return labels.map(streamSigns(data));
  const known = plan.classes ?? plan.allLabels!;
  const learnt = labels.map((label) => {
    const spelt = spelling(label, known, shown, notes);
    if (spelt !== undefined) return spelt;
    throw new InputError(
      `${shown} has the label ${quoted(label)}, and the training rows have only ${listed(known.map(quoted))}.${onZeros([label], known)}`,
    );
  });
  return targetsOf(plan, learnt);
}

/** Numbers each category's values as the training rows spell them. */
function recode({ reader }: TableFile, buffer: RowBuffer, plan: TablePlan, notes: string[]) {
  buffer.codes = columnsOf(plan).map((column, i) => {
    const values = [...(reader.codes[i]?.keys() ?? [])];
    if (values.length === 0) return undefined;
    const where = `the column ${quoted(column)} of ${reader.shown}`;
    const learnt = plan.features.flatMap(({ category }) =>
      category?.column === column ? category : [],
    );
    const known = [learnt[0].base!, ...learnt.map(({ value }) => value)];
    const spelt = values.map((value) => spelling(value, known, reader.shown, notes));
    const unseen = values.filter((_, code) => spelt[code] === undefined);
    if (unseen.length > 0)
      notes.push(
        `No training row has ${listed(unseen.map(quoted))} in ${where}, so it is scored as ${quoted(known[0])}.${onZeros(unseen, known)}`,
      );
    const codes = spelt.map((value) => known.indexOf(value ?? known[0]));
    for (let r = 0; r < buffer.count; r++) buffer.row(r)[i] = codes[buffer.row(r)[i]];
    return new Map(known.map((value, code) => [value, code]));
  });
}

/** An array must have the training rows' shape, and images their scale. */
async function checkArray(
  store: RowStore,
  shown: string,
  { summary, plan }: Training,
  maybeYield: MaybeYield,
) {
  const { array } = await store.statistics(placesUpTo(store.count), maybeYield);
  const { array: learnt, source } = summary;
  if (!learnt) throw notBothArrays(shown, source);
  const sizes = [array!, learnt].map(({ shape }) => shape.filter((size) => size > 1));
  const flat = sizes.some(({ length }) => length < 2);
  const [ours, theirs] = sizes.map((it) => String(flat ? it.reduce((a, b) => a * b, 1) : it));
  if (ours !== theirs || !array!.range !== !learnt.range)
    throw new InputError(
      `${shown} has ${describeArray(array!)}, and ${source} has ${describeArray(learnt)}.`,
    );
  const apart =
    plan.pixels &&
    whyApart([
      { source: shown, range: array!.range! },
      { source, range: plan.pixels },
    ]);
  if (apart) throw new InputError(apart);
}

async function read(files: Files, training: Training, locate: Locate, maybeYield: MaybeYield) {
  const { data, cost, plan, summary } = training;
  const shown = files.path;
  const { ignore } = summary.settings?.[summary.source] ?? {};
  const { target } = summary.array ? settingsFor(data, summary.source) : data;
  const own = { kind: 'file', split: 'none', holdout: 0, denseSums: false, ignore, target };
  const whole = { ...data, ...files, ...own } as FileData;
  const sparse = summary.format === 'libsvm';
  const used = columnsOf(plan);
  const setting = { data: sparse ? { ...whole, features: used } : whole, cost };
  const file = await openSource(setting, locate, maybeYield, (table) =>
    matching(table, shown, training),
  );
  const { store, notes } = await readWhole(file, whole);
  if (store.count === 0) throw new InputError(`${shown} has no rows.`);
  checkRoom(store.room(plan), shown);
  const text = file instanceof TableFile ? file : undefined;
  if (!text) await checkArray(store, shown, training, maybeYield);
  const targets = hasClasses(plan) ? knownTargets(file.labels, shown, training, notes) : undefined;
  if (store instanceof RowBuffer) recode(text!, store, plan, notes);
  const columns = text ? used : summary.columns;
  const rows = store.arranged(placesUpTo(store.count), { plan, columns, targets });
  const unknown =
    sparse && !data.features ? text!.reader.table.columns.length - 1 - used.length : 0;
  if (unknown > 0)
    notes.push(
      `${shown} has ${counted(unknown, 'more feature')} than the training rows. They are ignored.`,
    );
  if (file.digest === summary.digest) notes.push(`${shown} is the training file.`);
  const { settings, indices, named }: Partial<ShardSummary> = file.describe();
  const byPlace = (summary.named && !named) || undefined;
  if (byPlace)
    notes.push(
      `${shown} has no header, so its columns are taken to be in the training file's order.`,
    );
  const about: Omit<TestSummary, 'digest'> = {
    source: shown,
    rows: store.count,
    settings,
    indices,
    byPlace,
    notes,
  };
  return { rows, about };
}

/** The paths in `files` are one agent's, as the experiment has them. */
export const readTestFile: typeof read = (...all) =>
  read(...all).catch((error) => {
    throw error instanceof InputError ? new InputError(error.detail, 'data.test') : error;
  });
