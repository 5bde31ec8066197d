import type { Catalogue } from '../catalogue.js';
import { InputError } from '../errors.js';
import { topologySize } from '../graph/size.js';
import type { MaybeYield } from '../maybe-yield.js';
import { samplesFor } from '../measurement/sampling.js';
import { listed } from '../text.js';
import { LIMITS, within } from '../limits.js';
import { parseExperiment } from './parse.js';
import { fieldOfAlgorithm, setPath } from './paths.js';
import { mayStandFor, pathsOf } from '../data/table-fields.js';
import { isFile, isStream, type AlgorithmSpec, type Experiment } from './types.js';

/** One algorithm under one combination of the sweep's values. */
export interface RunSpec {
  /** With the values applied, no sweep, and this algorithm alone. */
  experiment: Experiment;
  algorithm: AlgorithmSpec;
  /** Its place in the experiment's `algorithms`. */
  place: number;
  parameters: Record<string, unknown>;
  /** The runs that the sweep makes of its algorithm. */
  variants: number;
  /** About how many of its iterations are sampled. */
  samples: number;
}

type Setting = [path: string, value: unknown];

function checkPaths(paths: string[]): void {
  for (const [i, path] of paths.entries()) {
    if (/^(sweep|name|algorithms$|algorithms\..*\.(label|name)$)/.test(path)) {
      throw new InputError(`${path} cannot be swept.`, 'sweep');
    }
    const outer = paths.slice(i + 1).find((later) => path.startsWith(`${later}.`));
    if (outer) throw new InputError(`${outer} would overwrite ${path}: list it first.`, 'sweep');
  }
}

/**
 * For each algorithm, every combination of the values that bear on it, as places in the sweep's lists. A list
 * that concerns only others stays at its first value, so that grids of their own add up and do not multiply.
 */
function choicesOf(lists: unknown[][], bears: boolean[][]): { choice: number[]; place: number }[] {
  const sizes = bears.map((own) => lists.map((values, i) => (own[i] ? values.length : 1)));
  const count = sizes.reduce((sum, own) => sum + own.reduce((a, b) => a * b, 1), 0);
  within(count, LIMITS.runs, 'algorithms × combinations', 'sweep');
  const all = sizes.flatMap((own, place) =>
    own
      .reduce<number[][]>(
        (some, size) => some.flatMap((it) => Array.from({ length: size }, (_, i) => [...it, i])),
        [[]],
      )
      .map((choice) => ({ choice, place })),
  );
  const order = (a: number[], b: number[]) => a.reduce((found, it, i) => found || it - b[i], 0);
  return all.sort((a, b) => order(a.choice, b.choice));
}

const describe = (settings: Setting[]) =>
  settings
    .map(([path, value]) => `${path} = ${JSON.stringify(value)}`)
    .join(', ')
    .slice(0, 200);

/** Makes the refusal of one run say which of a sweep's it is. */
export function inSweep({ parameters }: Pick<RunSpec, 'parameters'>, error: unknown): unknown {
  const settings = Object.entries(parameters);
  if (!(error instanceof InputError) || settings.length === 0) return error;
  const detail = `${error.detail.replace(/[^.?]$/, '$&.')} That is the run with ${describe(settings)}.`;
  return new InputError(detail, error.field);
}

function varied(base: Experiment, settings: Setting[], catalogue: Catalogue): Experiment {
  try {
    const input = { ...base };
    for (const [path, value] of settings) setPath(input, path, value);
    const experiment = parseExperiment(input, catalogue);
    // A file's own settings hold wherever a run reads it, also if the sweep replaces `data`.
    const { data } = experiment;
    const files = isFile(base.data) || isStream(base.data) ? base.data.files : undefined;
    if (files && (isFile(data) || isStream(data))) data.files = { ...files, ...data.files };
    return experiment;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const keyOf = (path = '') => path.split('.').at(-1);
    const swept = settings.findLast(([path]) => keyOf(path) === keyOf(error.field));
    throw swept
      ? inSweep(
          { parameters: Object.fromEntries(settings) },
          new InputError(error.detail, `sweep.${swept[0]}`),
        )
      : new InputError(`with ${describe(settings)}: ${error.message}`, 'sweep');
  }
}

/** Whether a path names the algorithm at `place`, or something that all algorithms share. */
function bearsOn(path: string, base: Experiment, place: number): boolean {
  if (!path.startsWith('algorithms.')) return true;
  const probe = { algorithms: base.algorithms };
  setPath(probe, path, null);
  return probe.algorithms[place] !== base.algorithms[place];
}

/** A later path that sets the same field of that algorithm takes an earlier one's place. */
function bearingOn(paths: string[], base: Experiment, place: number): boolean[] {
  const fields = paths.map(
    (path) =>
      bearsOn(path, base, place) &&
      (fieldOfAlgorithm(path, base.algorithms[place].label) ?? `.${path}`),
  );
  return fields.map((field, i) => field !== false && !fields.includes(field, i + 1));
}

/** It can be read only once, so all runs must deal its rows out alike. */
function checkStandardInput(runs: RunSpec[]): void {
  const readings = runs
    .map(({ experiment }) => experiment)
    .filter(({ data }) => isStream(data) && data.path === '-')
    .map(({ data, cost, topology }) => {
      const agents =
        topology.kind === 'edges' ? topology.edges : (topology as { agents?: unknown }).agents;
      return JSON.stringify([data, cost.kind, agents, topologySize(topology).agents]);
    });
  if (new Set(readings).size > 1 || (readings.length > 0 && readings.length < runs.length)) {
    throw new InputError(
      'standard input is read once, so the agents, data and cost.kind cannot be swept.',
      'sweep',
    );
  }
}

/** Settings under a mistyped path would be passed over in silence. */
function checkFileSettings(experiments: Experiment[]): void {
  const tables = experiments.map(({ data }) => data).filter((it) => isFile(it) || isStream(it));
  const paths = new Set(tables.flatMap(pathsOf));
  const keys = new Set(tables.flatMap(({ files = {} }) => Object.keys(files)));
  const stray = [...keys].find((key) => ![...paths].some((path) => mayStandFor(path, key)));
  if (stray === undefined) return;
  const known = listed([...paths].map((path) => JSON.stringify(path)));
  throw new InputError(
    `${JSON.stringify(stray)} is no file of this experiment. It has ${known}.`,
    'data.files',
  );
}

/** The runs in order. An algorithm is not repeated for values that concern only another. */
export async function runsOf(
  { sweep, ...base }: Experiment,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<RunSpec[]> {
  const paths = Object.keys(sweep ?? {});
  checkPaths(paths);
  const lists = paths.map((path) => sweep![path]);
  const settingsOf = (choice: number[]) =>
    paths.map((path, i): Setting => [path, lists[i][choice[i]]]);
  // A path that leads nowhere is refused here, with its values.
  let last = { choice: paths.map(() => 0), experiment: base as Experiment };
  if (paths.length > 0) last.experiment = varied(base, settingsOf(last.choice), catalogue);
  const bears = base.algorithms.map((_, place) => bearingOn(paths, base, place));
  const idle = paths.find((_, i) => !bears.some((own) => own[i]));
  if (idle)
    throw new InputError(
      `a later path overwrites ${idle} for every algorithm. List the more general one first.`,
      'sweep',
    );
  const runs = new Map<string, Omit<RunSpec, 'variants' | 'samples'>>();
  for (const { choice, place } of choicesOf(lists, bears)) {
    const settings = settingsOf(choice);
    if (String(choice) !== String(last.choice))
      last = { choice, experiment: varied(base, settings, catalogue) };
    const algorithm = last.experiment.algorithms[place];
    const parameters = Object.fromEntries(settings.filter((_, i) => bears[place][i]));
    const key = JSON.stringify([place, parameters]);
    if (!runs.has(key))
      runs.set(key, {
        experiment: { ...last.experiment, algorithms: [algorithm] },
        algorithm,
        place,
        parameters,
      });
    await maybeYield();
  }
  const variants = base.algorithms.map(() => 0);
  for (const { place } of runs.values()) variants[place]++;
  const all = [...runs.values()].map((run) => ({
    ...run,
    variants: variants[run.place],
    samples: samplesFor(runs.size),
  }));
  checkStandardInput(all);
  checkFileSettings([base, ...all.map(({ experiment }) => experiment)]);
  return all;
}
