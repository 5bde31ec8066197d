/** A file of test rows, read into the columns, scales and labels that the training rows settled. */
import type { ShardSummary, TablePlan, TestSummary } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { FileData, TableData } from '../../core/experiment/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Cost } from '../../core/plugin.js';
import { counted, listed } from '../../core/text.js';
import { arranger } from './arrange.js';
import { checkRoom, readWhole, type Locate } from './index.js';
import { streamSigns } from './labels.js';
import { finder, labelKey, quoted, roughKey } from './names.js';
import type { RowBuffer } from './row-buffer.js';
import type { Table } from './table.js';
import { TableFile } from './table-file.js';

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

/** By name where both files have a header, and otherwise by place. */
function matching(table: Table, shown: string, { plan, summary }: Training): Partial<FileData> {
  const { source, named, format, places } = summary;
  if ((table.format === 'libsvm') !== (format === 'libsvm'))
    throw new InputError(`of ${shown} and ${source}, only one is in the LIBSVM format.`);
  const byName = named && table.named;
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
  };
}

/** The training rows' spelling of a label or a category's value, if they have it. */
function spelling(text: string, known: string[], shown: string, notes: string[]) {
  if (known.includes(text)) return text;
  const [alike, near] = [labelKey, roughKey].map((key) =>
    known.filter((it) => key(it) === key(text)),
  );
  if (alike.length === 1) return alike[0];
  if (near.length !== 1) return undefined;
  notes.push(`${quoted(text)} in ${shown} is taken for ${quoted(near[0])}.`);
  return near[0];
}

/** ±1 for each of the file's labels. One that no training row has would be scored by a guess. */
function signsOf(labels: string[], shown: string, { data, plan }: Training, notes: string[]) {
  if (data.kind === 'stream') return labels.map(streamSigns(data));
  const positives = plan.positives ?? [plan.labels!.positive];
  const known = plan.allLabels!;
  return labels.map((label) => {
    const learnt = spelling(label, known, shown, notes);
    if (learnt !== undefined) return positives.includes(learnt) ? 1 : -1;
    throw new InputError(
      `${shown} has the label ${quoted(label)}, and the training rows have only ${listed(known.map(quoted))}.`,
    );
  });
}

/** Numbers each category's values as the training rows spell them, and gives those numbers by value. */
function recode({ reader }: TableFile, buffer: RowBuffer, plan: TablePlan, notes: string[]) {
  return columnsOf(plan).map((column, i) => {
    const values = [...(reader.codes[i]?.keys() ?? [])];
    if (values.length === 0) return undefined;
    const where = `the column ${quoted(column)} of ${reader.shown}`;
    const learnt = plan.features.flatMap(({ category }) =>
      category?.column === column ? category : [],
    );
    if (learnt.length === 0)
      throw new InputError(
        `${where} holds names, such as ${quoted(values[0])}, and the training rows hold numbers.`,
      );
    const known = [learnt[0].base!, ...learnt.map(({ value }) => value)];
    const spelt = values.map((value) => spelling(value, known, reader.shown, notes));
    const unseen = values.filter((_, code) => spelt[code] === undefined);
    if (unseen.length > 0)
      notes.push(
        `No training row has ${listed(unseen.map(quoted))} in ${where}, so it is scored as ${quoted(known[0])}.`,
      );
    const codes = spelt.map((value) => known.indexOf(value ?? known[0]));
    buffer.each((block, at) => (block[at + i] = codes[block[at + i]]));
    return new Map(known.map((value, code) => [value, code]));
  });
}

async function read(shown: string, training: Training, locate: Locate, maybeYield: MaybeYield) {
  const { data, cost, plan, summary } = training;
  const whole: FileData = { ...data, kind: 'file', split: 'none', holdout: 0, order: 'file' };
  const columns = columnsOf(plan);
  const setting = {
    data: summary.format === 'libsvm' ? { ...whole, features: columns } : whole,
    cost,
  };
  const file = await TableFile.open(await locate(shown), shown, setting, maybeYield, (table) =>
    matching(table, shown, training),
  );
  checkRoom(file.sparseRows * plan.width, shown);
  const { buffer, notes } = await readWhole(file, whole);
  if (buffer.count === 0) throw new InputError(`${shown} has no rows.`);
  checkRoom(buffer.count * plan.width, shown);
  const signs = plan.labels && signsOf(file.labels, shown, training, notes);
  const arrange = arranger(plan, columns, signs, recode(file, buffer, plan, notes));
  const rows = new Float64Array(buffer.count * plan.width);
  await buffer.eachYielding(
    (block, at, row) => arrange(block, at, rows, row * plan.width),
    maybeYield,
  );
  const unknown = file.reader.table.columns.length - 1 - columns.length;
  if (summary.format === 'libsvm' && !data.features && unknown > 0)
    notes.push(
      `${shown} has ${counted(unknown, 'more feature')} than the training rows. They are ignored.`,
    );
  if (file.digest === summary.digest)
    notes.push(`${shown} has the training rows, so its scores say nothing of new ones.`);
  const about: Omit<TestSummary, 'digest'> = { source: shown, rows: buffer.count, notes };
  return { rows, about };
}

/** `shown` is the file's path as the experiment has it. */
export const readTestFile: typeof read = (...all) =>
  read(...all).catch((error) => {
    throw error instanceof InputError ? new InputError(error.detail, 'data.test') : error;
  });
