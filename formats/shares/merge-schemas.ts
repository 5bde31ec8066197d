/** From every agent's summary to the one plan that they all follow. */
import type { Feature, Moments, ShardSummary, TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { resolveTableData } from '../../core/data/table-defaults.js';
import type { FileData, TableData } from '../../core/data/table-schema.js';
import type { Cost } from '../../core/plugin.js';
import { listed } from '../../core/text.js';
import { describeArray, pooledRange, pixelScale, whyApart } from '../arrays/images.js';
import { indicatorMoments, listing, valuesOf } from './categories.js';
import { checkHeaders } from './headers.js';
import { agreeOnClasses, agreeOnLabels } from './labels.js';
import { pool, type Pooled } from './moments.js';
import { noteOnCycles } from './unlike-shares.js';
import { finder, nameKey, quoted } from '../tables/names.js';

export interface TableSetting {
  data: TableData;
  cost: Cost;
  agents: string[];
}

const named = (agents: string[]) => `agent${agents.length > 1 ? 's' : ''} ${listed(agents)}`;

/** "agents a, b: this; agent c: that", or undefined if all say the same. */
function dissent(agents: string[], says: string[], key = (it: string) => it): string | undefined {
  const camps = new Map<string, { said: string; members: string[] }>();
  says.forEach((said, k) => {
    if (!camps.has(key(said))) camps.set(key(said), { said, members: [] });
    camps.get(key(said))!.members.push(agents[k]);
  });
  if (camps.size === 1) return undefined;
  const some = [...camps.values()].slice(0, 4);
  return some.map(({ said, members }) => `${named(members)}: ${said}`).join('; ');
}

function checkFiles(summaries: ShardSummary[], { data, agents }: TableSetting): void {
  const digests = summaries.map(({ digest }) => `digest ${digest?.slice(0, 12)}`);
  const files = data.split !== 'none' && dissent(agents, digests);
  if (files) {
    throw new InputError(
      `this split needs the same whole file for every agent, and theirs differ (${files}). ` +
        'If each has its own rows, set split: none',
      'data.split',
    );
  }
  const empty = agents.filter((_, k) => summaries[k].rows === 0);
  if (empty.length > 0) {
    const source = summaries.find(({ rows }) => rows === 0)!.source;
    throw new InputError(`${named(empty)} would have no rows of ${source}`, 'data');
  }
  const kinds = summaries.map(({ format, array }) =>
    array ? describeArray(array) : format === 'libsvm' ? 'LIBSVM' : 'columns',
  );
  const formats = dissent(agents, kinds);
  if (formats) throw new InputError(`the files' formats differ (${formats})`, 'data');
  const images =
    data.split === 'none'
      ? summaries.flatMap(({ source, array }) =>
          array?.range ? { source, range: array.range } : [],
        )
      : [];
  const apart = images.map((it) => whyApart([images[0], it])).find(Boolean);
  if (apart) throw new InputError(apart, 'data');
  checkHeaders(summaries);
  const names = summaries.map(({ target }) => quoted(target ?? ''));
  const targets = dissent(agents, names, nameKey);
  if (targets) {
    throw new InputError(`the target columns differ (${targets}). Name one`, 'data.target');
  }
}

function sharedColumns(summaries: ShardSummary[], { data, agents }: TableSetting): string[] {
  const [first] = summaries;
  if (first.format === 'libsvm' && !data.features) {
    // An index that an agent never saw is zero in all its rows.
    const indices = new Set(summaries.flatMap(({ columns }) => columns));
    return [...indices].sort((a, b) => Number(a) - Number(b));
  }
  const inFirst = finder(first.columns);
  summaries.forEach(({ columns, source }, k) => {
    const inThis = finder(columns);
    const lacks = first.columns.filter((name) => inThis(name) === undefined);
    const extra = columns.filter((name) => inFirst(name) === undefined);
    if (lacks.length + extra.length === 0 && columns.length === first.columns.length) return;
    const how = [
      lacks.length > 0 && `lacks ${listed(lacks.map(quoted))}`,
      extra.length > 0 && `also has ${listed(extra.map(quoted))}`,
    ];
    throw new InputError(
      `the columns of agent ${agents[k]} (${source}) differ from those of agent ${agents[0]} ` +
        `(${first.source}): it ${how.filter(Boolean).join(' and ') || 'has a name twice'}. ` +
        'List the ones that all have',
      'data.features',
    );
  });
  return first.columns;
}

function pixelsOf(columns: string[], summaries: ShardSummary[], notes: string[]): Feature[] {
  const white = pixelScale(summaries.map(({ array }) => array!));
  if (white === undefined)
    notes.push('The images have negative pixels, so they are used as they are.');
  else if (white > 1) notes.push(`The pixels are divided by ${Number(white.toPrecision(6))}.`);
  return columns.map((column) => ({ column, shift: 0, scale: white ?? 1 }));
}

type Unscaled = Pick<Feature, 'column' | 'category'> & Pooled;
type Scaled = Pick<TablePlan, 'features' | 'constant'>;

/** Centring moves the origin, so it needs an intercept or a constant column that can move it back. */
function standardized(columns: Unscaled[], { intercept, centre }: FileData): Scaled {
  const standsIn = ({ mean, deviation }: Pooled) => !intercept && deviation === 0 && mean !== 0;
  const place = columns.findIndex(standsIn);
  const centred = centre ?? (intercept || place >= 0);
  const features = columns.map(({ column, category, ...moments }) => {
    const { mean, deviation } = moments;
    const shift = centred && !standsIn(moments) ? mean : 0;
    // Either way a feature's mean square becomes 1, so step sizes keep their meaning.
    const scale = centred ? deviation : Math.sqrt(mean * mean + deviation * deviation);
    return { column, shift, scale: scale || 1, ...(category && { category }) };
  });
  if (centre !== undefined || place < 0) return { features };
  return { features, constant: { place, value: columns[place].mean } };
}

/** The features of a file, with their pooled scales: its numeric columns, and then its categories. */
function chooseFeatures(
  columns: string[],
  summaries: ShardSummary[],
  setting: TableSetting & { data: FileData },
  notes: string[],
): Scaled {
  const { data, agents } = setting;
  const finders = summaries.map((summary) => finder(summary.columns));
  const [numeric, indicators]: Unscaled[][] = [[], []];
  const constant: string[] = [];
  const [{ format, array }] = summaries;
  const { standardize = !array?.range } = data;
  if (array?.range && !standardize) return { features: pixelsOf(columns, summaries, notes) };
  const keepConstant = data.features !== undefined || format === 'libsvm' || array?.range;
  const pooled = (momentsOf: (k: number) => Moments) =>
    pool(summaries.map(({ rows }, k) => ({ rows: rows!, ...momentsOf(k) })));

  for (const column of columns) {
    const places = finders.map((find) => find(column));
    const categories = summaries.map((summary, k) => summary.categories?.[places[k]!]);
    if (categories.some(Boolean)) {
      const kinds = dissent(
        agents,
        categories.map((it) => (it ? 'names' : 'numbers')),
      );
      if (kinds)
        throw new InputError(
          `the column ${quoted(column)} differs (${kinds}). If it is a category, add to data ${listing(column, data)}`,
          'data.categories',
        );
      const counts = categories.map((it) => new Map(it!.counts));
      const [base, ...values] = valuesOf(column, counts, categories[0]!.declared, data);
      notes.push(
        values.length > 0
          ? `${quoted(column)} is a category: it has a 0/1 column for each value but ${quoted(base)}.`
          : `Left out ${quoted(column)}: its only value is ${quoted(base)}.`,
      );
      for (const value of values) {
        const moments = pooled((k) =>
          indicatorMoments(counts[k].get(value) ?? 0, summaries[k].rows!),
        );
        indicators.push({
          column: `${column}=${value}`,
          ...moments,
          category: { column, value, base },
        });
      }
      continue;
    }
    const moments = pooled((k) => summaries[k].moments[places[k] ?? -1] ?? { mean: 0, squares: 0 });
    // Without an intercept, a constant column is the user's own.
    const idle = moments.deviation === 0 && (data.intercept || moments.mean === 0);
    if (idle) constant.push(quoted(column));
    if (!idle || keepConstant) numeric.push({ column, ...moments });
  }
  if (constant.length > 0) {
    notes.push(
      keepConstant
        ? `Constant columns, whose weights only a penalty such as cost.l2 can settle: ${listed(constant)}.`
        : `Left out as constant: ${listed(constant)}.`,
    );
  }
  const chosen = [...numeric, ...indicators];
  if (standardize) return standardized(chosen, data);
  return {
    features: chosen.map(({ column, category }) => ({
      column,
      shift: 0,
      scale: 1,
      ...(category && { category }),
    })),
  };
}

/** Refuses, by name, agents whose tables cannot be read as one. */
export function mergeSchemas(summaries: ShardSummary[], given: TableSetting): TablePlan {
  const { cost, agents } = given;
  const data = resolveTableData(given.data, cost);
  checkFiles(summaries, { data, cost, agents });
  const columns = sharedColumns(summaries, { data, cost, agents });
  const unscaled = columns.map((column) => ({ column, shift: 0, scale: 1 }));
  const notes = [...new Set(summaries.flatMap((summary) => summary.notes))];
  if (notes.length > 20) notes.splice(20, Infinity, `And ${notes.length - 20} more such notes.`);
  const [{ digest, target }] = summaries;
  const alike = digest && summaries.length > 1 && summaries.every((it) => it.digest === digest);
  if (data.split === 'none' && alike) notes.push('Every agent has the same rows.');
  if (data.kind === 'file' && data.split === 'round-robin') notes.push(...noteOnCycles(summaries));

  const byRows = data.kind === 'file' && data.weighting === 'rows';
  const pooledRows = byRows ? summaries.reduce((sum, it) => sum + it.rows!, 0) : undefined;

  if (!('target' in cost)) {
    const { dimension } = cost.layouts.find((it) => it.columns.join() === columns.join())!;
    const coordinates = Array.from({ length: dimension }, (_, i) => `w${i + 1}`);
    const width = columns.length;
    return {
      dimension,
      width,
      coordinates,
      features: unscaled,
      intercept: false,
      target,
      pooledRows,
      notes,
    };
  }

  const before = notes.length;
  const { features, constant }: Scaled =
    data.kind === 'file'
      ? chooseFeatures(columns, summaries, { data, cost, agents }, notes)
      : { features: unscaled };
  if (features.length === 0) {
    const why = notes.slice(before).join(' ');
    throw new InputError(`no column is left to learn from. ${why}`.trim(), 'data.features');
  }
  const intercept = data.intercept!;
  const coordinates = [...features.map((it) => it.column), ...(intercept ? ['intercept'] : [])];
  const dimension = coordinates.length;
  const labels =
    cost.target === 'classes'
      ? agreeOnClasses(summaries)
      : cost.target === 'class' && agreeOnLabels(summaries, data);
  const width = dimension + 1;
  const pixels =
    summaries[0].array?.range && data.test && pooledRange(summaries.map(({ array }) => array!));
  return {
    dimension,
    width,
    coordinates,
    features,
    intercept,
    constant,
    target,
    ...labels,
    pixels,
    pooledRows,
    notes,
  };
}
