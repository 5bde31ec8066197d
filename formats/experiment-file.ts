import { dirname, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../core/json.js';
import { InputError } from '../core/errors.js';
import { delaySchema } from '../core/network/delay-schema.js';
import { parseWith } from '../core/schema/explain.js';
import { filePath } from '../core/schema/fields.js';
import { LIMITS } from '../core/limits.js';
import { setPath } from '../core/experiment/paths.js';
import { isWeightsPath, topologySchema } from '../core/graph/schema.js';
import { parseDelays } from './delays.js';
import { parseExperimentText, parseYaml } from './experiment-text.js';
import { readContents } from './graphs/contents.js';
import { parseGraph } from './graphs/index.js';
import type { Contents } from './graphs/matrix.js';
import { parsePositions } from './graphs/positions.js';
import { parseWeights } from './graphs/weights.js';
import { readText } from './text.js';

type Read = <T>(path: string, parse: (contents: Contents, notes: string[]) => T) => Promise<T>;

/** A field that may name a file. */
interface Slot {
  field: string;
  /** The keys that only the reading of the file can act on. */
  readingKeys: string[];
  namesFile(value: unknown): boolean;
  inline(value: unknown, read: Read): Promise<unknown>;
}

const SLOTS: Slot[] = [
  {
    field: 'topology',
    readingKeys: [
      ...['path', 'format', 'header', 'names', 'directed', 'symmetrize', 'largestComponent'],
      ...['zeroBelow', 'positions', 'columns', 'missing'],
    ],
    namesFile: (value) =>
      valueAt(value, 'kind') === 'file' || typeof valueAt(value, 'positions') === 'string',
    async inline(value, read) {
      const topology = parseWith(topologySchema, value, this.field);
      if (topology.kind === 'file') {
        return read(topology.path, (contents, notes) => parseGraph(contents, topology, notes));
      }
      if (topology.kind !== 'geometric' || typeof topology.positions !== 'string') return value;
      const path = topology.positions;
      return read(path, (contents, notes) => parsePositions(contents, path, topology, notes));
    },
  },
  {
    field: 'weights',
    readingKeys: [],
    namesFile: isWeightsPath,
    async inline(value, read) {
      const path = parseWith(filePath, value, this.field);
      return read(path, (contents, notes) => parseWeights(contents, path, notes));
    },
  },
  {
    field: 'network.delay',
    readingKeys: ['path', 'column', 'unit'],
    namesFile: (value) => valueAt(value, 'kind') === 'file',
    async inline(value, read) {
      const delay = parseWith(delaySchema, value, this.field);
      if (delay.kind !== 'file') return value;
      return read(delay.path, (contents, notes) => parseDelays(contents, delay, notes));
    },
  },
];

const valueAt = (root: unknown, path: string) =>
  path.split('.').reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), root);

async function inlineAt(holder: JsonObject, slot: Slot, read: Read): Promise<void> {
  const value = valueAt(holder, slot.field);
  if (slot.namesFile(value)) setPath(holder, slot.field, await slot.inline(value, read));
}

/** A sweep over `topology.path` or the like becomes one over whole topologies, each then read. */
function foldSweep(experiment: JsonObject, sweep: JsonObject, slot: Slot): JsonObject {
  const { field } = slot;
  const paths = slot.readingKeys.map((key) => `${field}.${key}`);
  const swept = paths.filter((path) => Array.isArray(sweep[path]));
  if (swept.length === 0) return sweep;
  const own = sweep[field];
  let values: unknown[] = Array.isArray(own) ? own : [valueAt(experiment, field)];
  for (const path of swept) {
    const choices = sweep[path] as unknown[];
    if (choices.length === 0 || values.length * choices.length > LIMITS.runs) {
      throw new InputError(`must give from 1 to ${LIMITS.runs} runs in all.`, `sweep.${path}`);
    }
    const key = path.slice(field.length + 1);
    values = values.flatMap((value) =>
      choices.map((it) => ({ ...(value as JsonObject), [key]: it })),
    );
  }
  if (!values.some(slot.namesFile)) return sweep;
  setPath(experiment, field, values[0]);
  // The whole field is set where the first of its parts stood, and so before the others.
  const entries = Object.entries(sweep).flatMap(([path, list]) => [
    ...(`${path}.`.startsWith(`${field}.`) ? [[field, values]] : []),
    ...(path === field || swept.includes(path) ? [] : [[path, list]]),
  ]);
  return Object.fromEntries(entries);
}

async function inlineSweep(sweep: JsonObject, slot: Slot, read: Read): Promise<void> {
  for (const [path, values] of Object.entries(sweep)) {
    if (!Array.isArray(values) || !`${slot.field}.`.startsWith(`${path}.`)) continue;
    // The schema refuses a longer list, and need not wait for its files.
    for (const [i, value] of values.slice(0, LIMITS.runs).entries()) {
      const holder = {};
      setPath(holder, path, value);
      await inlineAt(holder, slot, read);
      values[i] = valueAt(holder, path);
    }
  }
}

/**
 * A copy with `--set` overrides applied, and each graph, position, weight and delay file replaced by its
 * contents. Data paths are left alone. `from` is the folder where paths start, or finds each file.
 */
export async function inlineFiles(
  input: unknown,
  from: string | ((path: string, field: string) => string),
  overrides: string[] = [],
): Promise<{ input: unknown; notes: string[] }> {
  if (!isJsonObject(input)) return { input, notes: [] };
  const experiment = structuredClone(input);
  for (const setting of overrides) override(experiment, setting);
  const all = new Set<string>();
  const locate = typeof from === 'string' ? (path: string) => resolve(from, path) : from;
  for (const slot of SLOTS) {
    const read: Read = async (path, parse) => {
      const notes: string[] = [];
      const parsed = await parse(await readContents(locate(path, slot.field), path), notes);
      for (const note of notes) all.add(`${path}: ${note}`);
      return parsed;
    };
    if (isJsonObject(experiment.sweep)) {
      experiment.sweep = foldSweep(experiment, experiment.sweep, slot);
      await inlineSweep(experiment.sweep as JsonObject, slot, read);
    }
    await inlineAt(experiment, slot, read);
  }
  return { input: experiment, notes: [...all] };
}

function override(experiment: unknown, setting: string): void {
  // A label may hold "=", as in algorithms.mu=0.1.stepSize=0.2, where the value is a plain word.
  const parts =
    /^(algorithms\.[^{['"]*\.\w+)=(.*)$/s.exec(setting) ?? /^(.+?)=(.*)$/s.exec(setting);
  const value = parts ? parseYaml(parts[2], `--set ${parts[1]}`) : undefined;
  if (!parts || value === undefined) {
    throw new InputError(`--set ${setting}: give a field and a value, such as iterations=500.`);
  }
  const path = parts[1].trim();
  setPath(experiment, path, value);
  // The file's sweep would otherwise undo the override.
  const sweep = valueAt(experiment, 'sweep');
  if (isJsonObject(sweep)) delete sweep[path];
}

/** Reads an experiment file, applies `--set` overrides and reads the files that it names. */
export async function loadExperiment(
  path: string,
  overrides: string[],
): Promise<{ input: unknown; folder: string; notes: string[] }> {
  const input = parseExperimentText(await readText(path, path, LIMITS.bodyBytes), path);
  const folder = dirname(resolve(path));
  return { ...(await inlineFiles(input, folder, overrides)), folder };
}
