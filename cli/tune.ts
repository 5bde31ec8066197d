/** Simulates a sweep, and writes the experiment again with each algorithm's best values. */
import { resolve } from 'node:path';
import { Document, isScalar, visit } from 'yaml';
import { InputError } from '../core/errors.js';
import { checkCurves, pointsOf } from '../core/experiment/check-curves.js';
import { setPath } from '../core/experiment/paths.js';
import type { ExperimentInput } from '../core/experiment/types.js';
import { hasEnded } from '../core/run-status.js';
import { plain } from '../core/text.js';
import { open, read } from '../library/options.js';
import { runAll, simulator } from '../library/run.js';
import { describeSweep } from '../report/remarks.js';
import { paragraphs, remarksText, tableText } from '../report/terminal.js';
import { isCost, tuningOf, type Tuning } from '../report/tuning.js';
import type { ExperimentPlan } from '../runner/plan.js';
import { Output } from './output.js';
import { present, warn } from './present.js';
import { writeExports } from './report-files.js';
import { compileForSimulation, type RunOptions } from './run.js';

const TUNED = 'tuned.yaml';
const isOwn = (path: string) => path.startsWith('algorithms.');

/** Before anything runs. A curve that is not evaluated by default gets its last point. */
function prepareFor(
  by: string | undefined,
  { experiment, runPlans, catalogue }: ExperimentPlan,
): string[] {
  if (!Object.keys(experiment.sweep ?? {}).some(isOwn))
    throw new InputError(
      "tune needs values of an algorithm's field to choose from, such as algorithms.*.stepSize: [0.001, 0.01, 0.1].",
      'sweep',
    );
  if (by && isCost(by) && !runPlans.every((plan) => plan.experiment.target))
    throw new InputError(
      `--by ${by} needs a target, such as { curve: msd, below: 1.0e-3 }.`,
      'target',
    );
  if (!by || isCost(by)) return [];
  const evaluate = experiment.evaluate ?? { points: 2 };
  try {
    for (const plan of runPlans)
      checkCurves(
        {
          ...plan.experiment,
          evaluate: catalogue.metrics.get(by)?.evaluate && evaluate,
          target: { curve: by, below: 1 },
        },
        catalogue,
      );
  } catch (error) {
    throw error instanceof InputError ? new InputError(`--by ${by}: ${error.detail}`) : error;
  }
  const lacking =
    catalogue.metrics.get(by)?.evaluate &&
    runPlans.some((plan) => pointsOf(plan.experiment, catalogue) === 0);
  return lacking ? ['evaluate.points=2'] : [];
}

/** Makes every data path in `value` absolute. `path` is where it stands in the experiment. */
function anchored(value: unknown, path: string, folder: string): unknown {
  if (
    typeof value === 'string' &&
    value !== '-' &&
    /^data\.(path|labels|test(\.path|\.labels)?)$/.test(path)
  )
    return resolve(folder, value);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) => [key, anchored(it, `${path}.${key}`, folder)]),
  );
}

/** Fields that all algorithms share, such as the seed, stay in the sweep. */
function tunedExperiment(
  { sweep, ...input }: ExperimentInput,
  folder: string,
  { best }: Tuning,
  labels: string[],
) {
  const algorithms = best.map(({ label, parameters }) => {
    const probe = { algorithms: input.algorithms };
    for (const [path, value] of Object.entries(parameters)) setPath(probe, path, value);
    return probe.algorithms[labels.indexOf(label)];
  });
  const kept = Object.entries(sweep!)
    .filter(([path]) => !isOwn(path))
    .map(([path, values]) => [path, values.map((value) => anchored(value, path, folder))]);
  const data = anchored(input.data, 'data', folder);
  return {
    ...input,
    data,
    algorithms,
    ...(kept.length > 0 && { sweep: Object.fromEntries(kept) }),
  };
}

function yamlOf(experiment: object, comment: string): string {
  const yaml = new Document(experiment, { aliasDuplicateObjects: false });
  visit(yaml, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
  yaml.commentBefore = ` ${plain(comment)}`;
  return yaml.toString({ flowCollectionPadding: false });
}

export async function tune(
  file: string,
  options: RunOptions & { by?: string; highest?: boolean },
): Promise<void> {
  const { by, set = [], plugin: plugins, threads } = options;
  const { input, folder } = await read(file, { set });
  const output = await Output.open(options.out, file);
  compileForSimulation();
  const { result } = await present(
    output,
    async (shown) => {
      const stateDir = resolve(output.folder, 'state');
      const opened = (more: string[]) =>
        open(file, { ...shown, set: [...set, ...more], plugins, threads, stateDir });
      const first = await opened([]);
      const more = prepareFor(by, first.experimentPlan);
      const { experimentPlan, local } = more.length > 0 ? await opened(more) : first;
      return runAll(experimentPlan, local, simulator());
    },
    // A value at which an algorithm fails only ranks last.
    {
      mustEnd: ({ result }) => (result.runs.some(hasEnded) ? [] : result.runs),
      summary: describeSweep,
    },
  );
  if (process.exitCode) return;
  const tuning = tuningOf(result, by, options.highest);
  if (!tuning)
    throw new Error(
      `no run has ${by ?? 'an MSD or a loss'} to be judged by. Choose a curve with --by.`,
    );
  process.stdout.write(
    `\n${paragraphs([tableText(tuning.table), remarksText({ title: 'Warnings', lines: tuning.warnings })])}`,
  );
  if (tuning.best.length === 0)
    throw new Error(`no algorithm completed at any of its values, so no new ${TUNED} is written.`);
  const labels = result.experiment.algorithms.map(({ label }) => label);
  const needs = Object.keys(result.plugins).length > 0 ? ' Run it with the same --plugin.' : '';
  const text = yamlOf(
    tunedExperiment(input as ExperimentInput, folder, tuning, labels),
    `Each algorithm has the values that were best by ${tuning.by}.${needs}`,
  );
  const [path] = writeExports(output.folder, { [TUNED]: text }, warn);
  process.stdout.write(`\nTuned: ${plain(path)}\n`);
}
