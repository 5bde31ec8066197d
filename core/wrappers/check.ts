/** The one check of whether a run's options go with its algorithm, its network and each other. */
import { exchangesOf, hasRegret, isLinked, optionsOf } from '../run-options.js';
import { largestAge, largestLag } from '../run-options.js';
import type { Catalogue } from '../catalogue.js';
import { nonSmoothTerm } from '../data/problem.js';
import { InputError } from '../errors.js';
import type { RunSpec } from '../experiment/sweep.js';
import { isFile, isStream, valuesOf } from '../experiment/types.js';
import type { Graph } from '../graph/types.js';
import { scheduleIn } from '../schedule/phases.js';
import * as compress from './compress.js';
import * as localSteps from './local-steps.js';
import * as momentum from './momentum.js';
import * as saga from './saga.js';
import type { Need } from './types.js';

export type Checked = RunSpec & { graph: Graph; catalogue: Catalogue };

const NEEDS: Record<string, Need[]> = {
  compress: compress.needs,
  localSteps: localSteps.needs,
  momentum: momentum.needs,
  estimator: saga.needs,
  maxStaleness: ['one undirected graph'],
  linkDelay: ['one undirected graph'],
  neighbourTimeoutMs: [
    ...['absence', 'one exchange', 'lock-step', 'not online'],
    ...['one undirected graph', 'every iteration', 'rows at hand'],
  ] as Need[],
};

/** For each need that the run does not meet, the end of a sentence that starts with "needs". */
function unmet({ experiment, algorithm, graph, catalogue }: Checked): Record<Need, unknown> {
  const { name, hub, accepts } = catalogue.algorithm(algorithm.name);
  const options = optionsOf(algorithm, catalogue);
  const linked = isLinked(experiment, algorithm, catalogue);
  const schedule = linked && scheduleIn(experiment) && 'a schedule';
  const changing = schedule || (linked && graph.arcs && 'a directed graph');
  const stale =
    linked && largestAge(algorithm) > 0 && (algorithm.linkDelay ? 'linkDelay' : 'maxStaleness');
  const missing = schedule || stale || (options.neighbourTimeoutMs && 'neighbourTimeoutMs');
  const tolerant = [...catalogue.algorithms.values()].filter((it) => it.accepts?.absence);
  const { data } = experiment;
  return {
    links: hub && `the graph's links, and ${name} runs outside the graph`,
    mixing:
      linked &&
      accepts?.compression === false &&
      `an algorithm that only mixes its messages, such as diffusion or aug-dgm, and ${name} does more`,
    'every message':
      missing && `every message for its public copies, so it does not go with ${missing}`,
    'every iteration':
      options.localSteps && 'links in every iteration, so it does not go with localSteps',
    'lock-step': stale && `lock-step, not ${stale}`,
    'one undirected graph': changing && `one undirected graph, not ${changing}`,
    absence:
      !accepts?.absence &&
      `an algorithm that can do without a neighbour: ${tolerant.map((it) => it.name).join(', ')}`,
    'one exchange':
      exchangesOf(experiment, algorithm, catalogue) !== 1 && 'one exchange in each iteration',
    smooth:
      nonSmoothTerm(experiment.cost, catalogue) &&
      'a cost with no l1: it lengthens the steps of the loss alone, so the run would end at another point than w°',
    table: !isFile(data) && `a file, whose rows come again, and not ${data.kind} data`,
    'rows at hand': isStream(data) && 'data that has every round at hand, not a live stream',
    'not online':
      (largestLag(algorithm) > 0 || hasRegret(experiment, algorithm)) &&
      "a run with no regret and no feedbackDelay, which rest on each round's own loss",
  };
}

/** Refuses what has no meaning, which `force` cannot change. */
export function checkOptions(run: Checked): void {
  const { experiment, algorithm, place, catalogue } = run;
  const lacks = unmet(run);
  const { maxStaleness, linkDelay } = algorithm;
  const given = {
    ...optionsOf(algorithm, catalogue),
    maxStaleness,
    linkDelay: !maxStaleness && largestAge(algorithm) && linkDelay,
  };
  for (const [key, value] of Object.entries(given)) {
    const need = value && NEEDS[key]?.map((it) => lacks[it]).find(Boolean);
    if (need) throw new InputError(`needs ${need}.`, `algorithms.${place}.${key}`);
  }
  if (scheduleIn(experiment)?.kind === 'random-agents' && lacks['not online'])
    throw new InputError(`random-agents needs ${lacks['not online']}.`, 'schedule.kind');
}

/** Once M is known. Gives the consensus step, and why the algorithm does not fit if it is forced. */
export function checkCompression(
  { experiment, algorithm, place, graph, catalogue }: Checked,
  dimension: number,
) {
  const { compress: spec, force } = optionsOf(algorithm, catalogue);
  if (!spec || !isLinked(experiment, algorithm, catalogue)) return undefined;
  const refusal = (detail: string) => new InputError(`${detail}.`, `algorithms.${place}.compress`);
  const compressor = catalogue.compressor(spec.kind);
  const fault = compressor.refuse?.(dimension, valuesOf(spec));
  if (fault) throw refusal(fault);
  // Complex eigenvalues make a copy that lags swing up, even in one coordinate.
  const contraction =
    (graph.arcs && compressor.leastContraction?.(dimension, valuesOf(spec))) ??
    compressor.contraction(dimension, valuesOf(spec));
  if (!(contraction > 0 && contraction <= 1))
    throw refusal(
      `${spec.kind} declares the contraction ${contraction}, which must be above 0 and at most 1`,
    );
  const { name, accepts } = catalogue.algorithm(algorithm.name);
  const misfit =
    accepts?.compression === 'fine' && contraction < compress.FINE
      ? `${name} sums up the errors of its mixes, and can blow up under a compressor as coarse as this ${spec.kind}`
      : undefined;
  if (misfit && !force)
    throw refusal(
      `${misfit}. Use float32 or quantize with 4 bits or more, or aug-dgm, or set force: true to run it anyway`,
    );
  return { consensusStep: spec.consensusStep ?? compress.consensusStepFor(contraction), misfit };
}
