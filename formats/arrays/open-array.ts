/** Finds the array of a data set's rows and any of their targets, in one file or two. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import type { FileData } from '../../core/data/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Locate } from '../shares/source.js';
import {
  labelsFor,
  MEMBER_SETTINGS,
  memberFor,
  rowsFor,
  testMembers,
  whichMembers,
} from '../sniff/members.js';
import type { ArrayRole, Shapes, Use } from '../sniff/members.js';
import { lineFor } from '../sniff/sniffed.js';
import { quoted } from '../tables/names.js';
import { settingsFor } from '../tables/settings.js';
import { ArrayReader } from './array-reader.js';
import type { Labels } from './label-file.js';
import { openArchive, type Archive } from './npz.js';

export interface Arrays {
  rows: ArrayReader;
  labels?: Labels;
  /** The arrays that were taken, by the archive's path. */
  settings: Record<string, FileSettings>;
  notes: string[];
}

/** A question lists no more arrays than this. */
const MOST_DESCRIBED = 100;

async function shapesOf(archive: Archive) {
  const shapes: Shapes = new Map();
  for (const name of archive.names.slice(0, MOST_DESCRIBED)) {
    // An archive may hold anything beside its data.
    const array = await archive.array(name).catch(() => undefined);
    shapes.set(name, array?.header.shape);
  }
  return shapes;
}

/** A fault of the file of labels is laid to the setting that names it. */
export const inLabels = (error: unknown) =>
  Promise.reject(
    error instanceof InputError && !error.field
      ? new InputError(error.detail, 'data.labels')
      : error,
  );

/** Undefined if the file is no array. The paths in `data` are one agent's. */
export async function openArrays(
  data: FileData,
  use: Use,
  locate: Locate,
  maybeYield: MaybeYield,
): Promise<Arrays | undefined> {
  const settings: Arrays['settings'] = {};
  const notes: string[] = [];
  const keys = MEMBER_SETTINGS[use];
  const given = (shown: string, role: ArrayRole) => settingsFor(data, shown)[keys[role]];

  function take(archive: Archive, role: ArrayRole, name: string) {
    settings[archive.shown] = { ...settings[archive.shown], [keys[role]]: name, sniff: false };
    return archive.array(name, `data.${keys[role]}`);
  }

  async function labelsIn(shown: string) {
    const path = await locate(shown);
    const archive = await openArchive(path, shown, maybeYield);
    if (!archive) return (await ArrayReader.open(path, shown, maybeYield)) ?? { path, shown };
    const name = given(shown, 'labels') ?? memberFor(archive.names, 'labels', use);
    if (name === undefined) throw whichMembers(await shapesOf(archive), ['labels'], use, shown);
    return take(archive, 'labels', name);
  }

  const { path: shown } = data;
  const path = await locate(shown);
  const archive = await openArchive(path, shown, maybeYield);
  const ownFile = async () => (data.labels ? labelsIn(data.labels).catch(inLabels) : undefined);
  if (!archive) {
    const rows = await ArrayReader.open(path, shown, maybeYield);
    if (given(shown, 'rows') !== undefined)
      throw new InputError(`is for an .npz archive, and ${shown} is none`, `data.${keys.rows}`);
    return rows && { rows, labels: await ownFile(), settings, notes };
  }

  const { target, sniff } = settingsFor(data, shown);
  const needsLabels = !data.labels && target === undefined && given(shown, 'labels') === undefined;
  const shapes = await shapesOf(archive);
  const name = given(shown, 'rows') ?? rowsFor(shapes, archive.names, use);
  if (name === undefined)
    throw whichMembers(shapes, needsLabels ? ['rows', 'labels'] : ['rows'], use, shown);
  const rows = await take(archive, 'rows', name);
  const [unused] = testMembers(archive.names).filter((it) => it !== name);
  if (unused && !data.test && !data.holdout)
    notes.push(
      `${shown} also has ${quoted(unused)}. To score on it, add ${lineFor('test', shown)}.`,
    );
  if (data.labels) return { rows, labels: await ownFile(), settings, notes };

  const guesses = needsLabels && sniff !== false;
  const labels = given(shown, 'labels') ?? (guesses ? labelsFor(archive.names, name) : undefined);
  if (labels !== undefined)
    return { rows, labels: await take(archive, 'labels', labels), settings, notes };
  // Its last column is the target only where no other array could hold the targets.
  const rivals = guesses ? shapes : [];
  if ([...rivals].some(([other, shape]) => other !== name && (!shape || shape.includes(rows.rows))))
    throw whichMembers(shapes, ['labels'], use, shown, name);
  return { rows, settings, notes };
}
