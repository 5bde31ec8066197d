/** States in today's settings what a version 1 experiment did by default. */
import { builtInAlgorithms } from '../core/algorithms/index.js';
import { isFile, isStream } from '../core/experiment/types.js';
import type { AlgorithmSpec, CostSpec, Data, Experiment } from '../core/experiment/types.js';
import type { StoredPrepared } from './prepared.js';
import { readingInProblems, withOldColumns } from './upgrade-columns.js';

/** The built-in algorithms that projected on a domain. */
const PROJECTED = ['saddle-point', 'online-gradient'];

/** Its `l2` covered the intercepts and biases too. */
const penalizingAll = (cost: CostSpec): CostSpec => ({ ...cost, l2Intercept: true });

/** The first release summed every sparse table in full. The second marked its records and setups, which did not. */
export const hadDenseSums = (stored: (object | null)[]) =>
  stored.some(Boolean) && !stored.some((it) => it && 'sparseSums' in it);

const summedInFull = (data: Data, denseSums: boolean): Data =>
  denseSums && isFile(data) ? { ...data, denseSums } : data;

/** What the agents of an experiment under way had agreed on holds each run's cost. */
export function preparedWithOldDefaults({ problems, places }: StoredPrepared): StoredPrepared {
  const upgraded = problems.map(({ setup, ...rest }) => ({
    ...rest,
    setup: {
      ...setup,
      cost: penalizingAll(setup.cost),
      data: summedInFull(
        withOldColumns(setup.data, readingInProblems([{ setup, ...rest }])),
        hadDenseSums([setup]),
      ),
    },
  }));
  return { problems: upgraded, places };
}

export function withOldDefaults(experiment: Experiment, denseSums: boolean): Experiment {
  const { cost, data, domain, algorithms, sweep } = experiment;
  const swept = (paths: RegExp) => Object.keys(sweep ?? {}).some((path) => paths.test(path));
  const hasTable = isFile(data) || isStream(data) || swept(/^data(\.kind)?$/);
  const hasDomain = domain !== undefined || swept(/^domain\b/);

  const upgradeCost = (given: CostSpec) =>
    hasTable && (given.l2 > 0 || swept(/^cost\.l2$/)) ? penalizingAll(given) : given;
  const upgradeData = (given: Data): Data => {
    if (!isFile(given)) return given;
    // Standardizing centred the features even where there was no intercept.
    const mayLackIntercept = given.intercept === false || swept(/^data\.intercept$/);
    const mayStandardize = given.standardize !== false || swept(/^data\.standardize$/);
    const centred = mayLackIntercept && mayStandardize ? { ...given, centre: true } : given;
    return summedInFull(centred, denseSums);
  };
  const upgradeAlgorithm = (spec: AlgorithmSpec): AlgorithmSpec => {
    // A plugin's ran on any network unless it declared one, and without the domain unless it accepted one.
    if (!builtInAlgorithms.some(({ name }) => name === spec.name)) return { force: true, ...spec };
    return hasDomain && !PROJECTED.includes(spec.name) ? { ...spec, ignoreDomain: true } : spec;
  };
  const upgradeValues = (path: string, values: unknown[]) =>
    values.map((value) => {
      if (path === 'cost') return upgradeCost(value as CostSpec);
      if (path === 'data') return upgradeData(value as Data);
      const isAlgorithm = /^algorithms\.[^.]+$/.test(path);
      return isAlgorithm ? upgradeAlgorithm(value as AlgorithmSpec) : value;
    });

  const lists = Object.entries(sweep ?? {}).map(([path, all]) => [path, upgradeValues(path, all)]);
  return {
    ...experiment,
    cost: upgradeCost(cost),
    data: upgradeData(data),
    algorithms: algorithms.map(upgradeAlgorithm),
    ...(sweep && { sweep: Object.fromEntries(lists) }),
  };
}
