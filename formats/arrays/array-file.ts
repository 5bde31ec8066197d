/** An array as a table. Its targets are one of its columns, a second array or a text file. */
import { createHash } from 'node:crypto';
import type { SettingsByPath } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { splitColumnOf } from '../../core/data/table-fields.js';
import type { FileData } from '../../core/data/table-schema.js';
import { counted } from '../../core/text.js';
import { Faults } from '../tables/faults.js';
import { sniffArrayColumns } from '../sniff/columns.js';
import { settingsFor } from '../tables/settings.js';
import { LabelCodes } from '../tables/label-codes.js';
import { labelKey, quoted } from '../tables/names.js';
import { LARGEST, marksMissing } from '../tables/numbers.js';
import type { Deal, ReadSetting, SplitKeys, TableSource } from '../shares/source.js';
import type { ArrayReader } from './array-reader.js';
import { ArrayStore, type ArrayLayout } from './array-store.js';
import { asLabel, holdsText, keptAs } from './cells.js';
import { readLabelFile } from './label-file.js';
import { inLabels, type Arrays } from './open-array.js';

const FOR_TEXT = ['format', 'comments', 'delimiter', 'decimal', 'categories'] as const;
const nameOf = (place: number) => `column ${place + 1}`;

function checkSettings({ header, shown, columns }: ArrayReader, { data, cost }: ReadSetting): void {
  const field = FOR_TEXT.find((it) => data[it] !== undefined);
  if (data.header !== undefined && !data.labels)
    throw new InputError(`is for a text file, and ${shown} is an array`, 'data.header');
  if (field) throw new InputError(`is for a text file, and ${shown} is an array`, `data.${field}`);
  if (!('target' in cost))
    throw new InputError(
      `the ${cost.name} cost reads named columns, and ${shown} is an array`,
      'cost.kind',
    );
  if (holdsText(header)) throw new InputError(`${shown} holds text, not numbers`, 'data.path');
  if (data.labels && data.target !== undefined)
    throw new InputError('give labels or target, not both', 'data.target');
  // The last pixel of an image is no target.
  const pixels = header.shape.length > 2 || (header.type === 'u1' && data.target === undefined);
  if (!data.labels && (pixels || columns === 1)) {
    const orElse =
      header.shape.length === 2 && columns > 1 ? ', or set data.target to their column' : '';
    throw new InputError(
      `is missing. ${shown} has the shape (${header.shape.join(', ')}): name the file of its targets${orElse}`,
      'data.labels',
    );
  }
}

/** Places from 0. With a file of labels there is no `target`. */
function chosenColumns({ shown, columns }: ArrayReader, data: FileData) {
  const placeOf = (column: string | number, field: string) => {
    if (typeof column === 'number' && column <= columns) return column - 1;
    throw new InputError(
      `${shown} has ${counted(columns, 'column')} and no names: give a number from 1`,
      `data.${field}`,
    );
  };
  const target = data.labels ? undefined : placeOf(data.target ?? columns, 'target');
  const splitBy = splitColumnOf(data.split);
  const split = splitBy === undefined ? undefined : placeOf(splitBy, 'split.column');
  const ignored = new Set(data.ignore?.map((column, i) => placeOf(column, `ignore.${i}`)));
  const features =
    data.features?.map((column, i) => placeOf(column, `features.${i}`)) ??
    Array.from({ length: columns }, (_, place) => place).filter(
      (place) => place !== target && place !== split && !ignored.has(place),
    );
  if (new Set([...features, target]).size <= features.length)
    throw new InputError('lists a column twice, or lists the target', 'data.features');
  return { target, features, split };
}

export class ArrayFile implements TableSource {
  readonly shown: string;
  readonly labels: string[];
  readonly room: number;
  digest = '';
  private readonly layout: ArrayLayout;
  private readonly target?: number;
  /** The place of the split column. */
  private readonly split?: number;
  private readonly codes: LabelCodes;
  private settings?: SettingsByPath;
  /** Its keys are the rows' targets. */
  private splitKeys!: SplitKeys;
  /** Each row's cell in the split column. */
  private readonly splitCells: number[] = [];
  /** The first rows of a table whose features the user has not listed. */
  private readonly sample: number[][] = [];

  private constructor(
    private readonly array: ArrayReader,
    private readonly setting: ReadSetting,
    private readonly notes: string[],
  ) {
    const { header, shown, rows, columns } = array;
    const { labels, standardize } = setting.data;
    checkSettings(array, setting);
    const { target, features, split } = chosenColumns(array, setting.data);
    const { images = labels !== undefined && (header.type === 'u1' || header.shape.length > 2) } =
      setting.data;
    this.layout = { header, columns, features, images, standardize };
    this.shown = setting.data.path;
    this.target = target;
    this.split = split;
    this.room = rows * (2 + (columns * keptAs(header).BYTES_PER_ELEMENT) / 8);
    this.codes = new LabelCodes(() => labels ?? `${nameOf(target!)} of ${shown}`);
    this.labels = this.codes.labels;
  }

  /** In `setting`, the paths are this agent's own. */
  static async open(arrays: Arrays, setting: ReadSetting, isTest = false): Promise<ArrayFile> {
    const { rows, labels } = arrays;
    const { path, ignore: ofTraining } = setting.data;
    const given = settingsFor(setting.data, path);
    // From here on, `labels` is what messages call the targets, wherever they are.
    const data = {
      ...setting.data,
      labels: labels?.shown,
      target: given.target,
      ignore: isTest ? ofTraining : given.ignore,
    };
    let file = new ArrayFile(rows, { ...setting, data }, arrays.notes);
    const found = labels && (await readLabelFile(labels, data, rows, file.classes).catch(inLabels));
    const sniffs = !isTest && given.sniff !== false && !data.features && !file.layout.images;
    await file.inspect(found?.targets ?? [], sniffs);

    const table = {
      columns: Array(rows.columns).fill(''),
      named: false,
      format: rows.header.format,
    };
    const chosen = { features: file.layout.features, target: file.target };
    const { settings, notes } = sniffArrayColumns(table, file.sample, chosen, given, path);
    if (notes.length > 0) {
      data.ignore = [...(data.ignore ?? []), ...settings.ignore!];
      file = new ArrayFile(rows, { ...setting, data }, [...arrays.notes, ...notes]);
      await file.inspect(found?.targets ?? [], false);
    }
    const own = { ...arrays.settings[path], ...(!isTest && { ignore: data.ignore }), sniff: false };
    file.settings = { ...arrays.settings, ...found?.settings, [path]: own };
    return file;
  }

  /** Finds each row's target, and the rows that cannot be used. `targets` are those of a file of labels. */
  private async inspect(targets: (number | string)[], sniffs: boolean): Promise<void> {
    const { array, target, split, layout } = this;
    const { data } = this.setting;
    const { classes, sample } = this;
    const missing = new Set(data.missingValues?.map(labelKey));
    const marks = [...missing]
      .map(Number)
      .filter(Number.isFinite)
      .flatMap((it) => [it, Math.fround(it)]);
    const sampled = sniffs ? Math.max(25, Math.min(1000, 1e6 / array.columns)) : 0;
    const isUsable = (x: number) => Math.abs(x) <= LARGEST && !marks.includes(x);
    const unusable = new Map<number, { place: number; value: number }>();
    if (
      (target ?? split) !== undefined ||
      sampled > 0 ||
      marks.length > 0 ||
      array.header.type[0] === 'f'
    ) {
      const used = new Uint8Array(array.columns);
      for (const place of layout.features) used[place] = 1;
      if (split !== undefined) used[split] = 1;
      await array.scan((row, column, cells, from, count) => {
        for (let i = 0, place = column; i < count; i++, place++) {
          const value = cells[from + i];
          if (row < sampled) (sample[row] ??= [])[place] = value;
          if (place === split) this.splitCells[row] = value + 0;
          if (place === target)
            targets[row] = classes ? asLabel(value + 0, array.header) : value + 0;
          else if (!isUsable(value) && used[place] && !unusable.has(row))
            unusable.set(row, { place, value });
        }
      });
    }
    const faults = new Faults(this.shown, 'row');
    const keys = targets.map((y, row) => {
      const { place, value = y } = unusable.get(row) ?? {};
      const absent =
        typeof y === 'number' ? !isUsable(y) : marksMissing(y) || missing.has(labelKey(y));
      const word = typeof value === 'string' && !absent;
      if (place === undefined && !absent && (classes || !word))
        return classes ? this.codes.codeOf(String(y)) : (y as number);
      const where = place === undefined && data.labels ? ` in ${data.labels}` : '';
      const problem = `${quoted(String(value))}${where} is ${word ? 'not a number' : `missing, or beyond ±${LARGEST}`}`;
      const column = place === undefined ? this.targetName : nameOf(place);
      faults.add(row + 1, { column, problem, word: word ? 'target' : undefined });
      return NaN;
    });
    this.splitKeys = { keys, values: [], faults };
  }

  private get classes(): boolean {
    const { cost } = this.setting;
    return 'target' in cost && cost.target !== 'number';
  }

  private get targetName(): string {
    return this.target === undefined ? 'label' : nameOf(this.target);
  }

  describe() {
    const { header, features } = this.layout;
    return {
      source: this.shown,
      format: header.format,
      named: false,
      notes: [...this.notes],
      columns: features.map(nameOf),
      target: this.targetName,
      settings: this.settings,
    };
  }

  async keys(): Promise<SplitKeys> {
    const { keys: targets, faults } = this.splitKeys;
    if (this.split === undefined) return this.splitKeys;
    const places = new Map<number, number>();
    const keys = this.splitCells.map((cell, row) => {
      if (Number.isNaN(targets[row])) return NaN;
      if (!places.has(cell)) places.set(cell, places.size);
      return places.get(cell)!;
    });
    const values = [...places.keys()].map((cell) => String(asLabel(cell, this.array.header)));
    return { keys, values, faults };
  }

  async fill({ owner, position }: Deal, owners: number[], keep: (n: number) => void) {
    const { array, layout } = this;
    const { keys } = this.splitKeys;
    const counts = new Map(owners.map((k) => [k, 0]));
    const places = new Uint32Array(array.rows);
    for (let row = 0; row < array.rows; row++) {
      const count = counts.get(owner(row));
      if (count === undefined) continue;
      places[row] = position?.(row) ?? count;
      counts.set(owner(row), count + 1);
    }
    const stores = new Map<number, ArrayStore>();
    for (const [k, count] of counts) {
      keep((this.room * count) / array.rows);
      stores.set(
        k,
        new ArrayStore(count, new (keptAs(layout.header))(count * array.columns), layout),
      );
    }
    await array.scan((row, column, cells, from, count) => {
      const store = stores.get(owner(row));
      if (!store) return;
      const at = places[row] * array.columns + column;
      if (count > 1) store.cells.set(cells.subarray(from, from + count), at);
      else store.cells[at] = cells[from];
      store.targets[places[row]] = keys[row];
    });
    this.digest = createHash('sha256')
      .update(JSON.stringify([array.digest, this.labels]))
      .update(Float64Array.from(keys))
      .digest('hex');
    return stores;
  }
}
