import type { Catalogue } from '../catalogue.js';
import { InputError } from '../errors.js';
import { topologySize } from '../graph/size.js';
import type { MaybeYield } from '../maybe-yield.js';
import { LIMITS } from './limits.js';
import { parseExperiment } from './parse.js';
import { setPath } from './paths.js';
import { isStream, type AlgorithmSpec, type Experiment } from './types.js';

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
}

type Setting = [path: string, value: unknown];

function combinations(sweep: Record<string, unknown[]>): Setting[][] {
  const count = Object.values(sweep).reduce((product, values) => product * values.length, 1);
  if (count > LIMITS.runs) {
    throw new InputError(`has ${count} combinations, and the limit is ${LIMITS.runs}.`, 'sweep');
  }
  const paths = Object.keys(sweep);
  let all: Setting[][] = [[]];
  for (const [path, values] of Object.entries(sweep)) {
    if (/^(sweep|name|algorithms$|algorithms\..*\.(label|name)$)/.test(path)) {
      throw new InputError(`${path} cannot be swept.`, 'sweep');
    }
    const outer = paths
      .slice(paths.indexOf(path) + 1)
      .find((later) => path.startsWith(`${later}.`));
    if (outer) throw new InputError(`${outer} would overwrite ${path}: list it first.`, 'sweep');
    all = all.flatMap((some) => values.map((value): Setting[] => [...some, [path, value]]));
  }
  return all;
}

const describe = (settings: Setting[]) =>
  settings
    .map(([path, value]) => `${path} = ${JSON.stringify(value)}`)
    .join(', ')
    .slice(0, 200);

/** Makes the refusal of one run say which of a sweep's it is. */
export function inSweep({ parameters }: RunSpec, error: unknown): unknown {
  const settings = Object.entries(parameters);
  if (!(error instanceof InputError) || settings.length === 0) return error;
  const detail = `${error.detail.replace(/\.$/, '')}. That is the run with ${describe(settings)}.`;
  return new InputError(detail, error.field);
}

function varied(base: Experiment, settings: Setting[], catalogue: Catalogue): Experiment {
  try {
    const input = { ...base };
    for (const [path, value] of settings) setPath(input, path, value);
    return parseExperiment(input, catalogue);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`with ${describe(settings)}: ${error.message}`, 'sweep');
  }
}

/** Whether a path names the algorithm at `place`, or something that all algorithms share. */
function bearsOn(path: string, base: Experiment, place: number): boolean {
  if (!path.startsWith('algorithms.')) return true;
  const probe = { algorithms: base.algorithms };
  setPath(probe, path, null);
  return probe.algorithms[place] !== base.algorithms[place];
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

/** The runs in order. An algorithm is not repeated for values that concern only another. */
export async function runsOf(
  { sweep, ...base }: Experiment,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<RunSpec[]> {
  const runs = new Map<string, Omit<RunSpec, 'variants'>>();
  for (const settings of combinations(sweep ?? {})) {
    const experiment = settings.length > 0 ? varied(base, settings, catalogue) : base;
    experiment.algorithms.forEach((algorithm, place) => {
      const own = settings.filter(([path]) => bearsOn(path, base, place));
      const key = JSON.stringify([place, own]);
      if (runs.has(key)) return;
      const alone = { ...experiment, algorithms: [algorithm] };
      runs.set(key, { experiment: alone, algorithm, place, parameters: Object.fromEntries(own) });
    });
    await maybeYield();
    if (runs.size > LIMITS.runs) {
      throw new InputError(
        `algorithms × combinations is past the limit of ${LIMITS.runs}.`,
        'sweep',
      );
    }
  }
  const variants = base.algorithms.map(() => 0);
  for (const { place } of runs.values()) variants[place]++;
  const all = [...runs.values()].map((run) => ({ ...run, variants: variants[run.place] }));
  checkStandardInput(all);
  return all;
}
