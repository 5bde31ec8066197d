/** Simulates a sweep, and writes the experiment again with each algorithm's best values. */
import { resolve } from 'node:path';
import { compileForSimulation } from '../backends/simulator/backend.js';
import { InputError } from '../core/errors.js';
import { checkCurves, pointsOf } from '../core/experiment/check-curves.js';
import { isFile, type ExperimentInput } from '../core/experiment/types.js';
import { onValidationRows } from '../core/metrics/test-scores.js';
import { hasEnded } from '../core/run-status.js';
import { plain } from '../core/text.js';
import { open, read } from '../runner/library/options.js';
import { runAll, simulator } from '../runner/library/run.js';
import { describeSweep } from '../report/remarks.js';
import { paragraphs, remarksText, tableText } from '../report/terminal.js';
import { isOwn, TUNED, tunedYaml } from '../report/tuned.js';
import { tuningOf } from '../report/tuning.js';
import { isXAxis } from '../report/x-axes.js';
import type { ExperimentPlan } from '../runner/plan.js';
import { OutputFolder } from './output.js';
import { present, warn } from './present.js';
import { writeExports } from './report-files.js';
import type { RunOptions } from './run.js';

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
  if (by && isXAxis(by) && !runPlans.every((plan) => plan.experiment.target))
    throw new InputError(
      `--by ${by} needs a target, such as { curve: msd, below: 1.0e-3 }.`,
      'target',
    );
  if (by && isXAxis(by) && new Set(runPlans.map((it) => it.experiment.target!.curve)).size > 1)
    throw new InputError(`--by ${by} needs a target on one curve.`, 'sweep');
  if (!by || isXAxis(by)) return [];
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

/** The share of the training rows that is chosen on, where the experiment names none. */
const VALIDATION = 0.1;

/** A choice that was made on the test rows would flatter their score. Gives the settings that add validation rows. */
function validationFor(
  by: string | undefined,
  { runPlans, catalogue }: ExperimentPlan,
  { sweep }: ExperimentInput,
): string[] {
  const curve = by && isXAxis(by) ? runPlans[0].experiment.target!.curve : by;
  const needs = curve ? catalogue.metrics.get(curve)?.needs : undefined;
  if (!needs?.includes('testClasses') && !needs?.includes('testNumbers')) return [];
  const refusal = (advice: string) =>
    new InputError(`tune never chooses on the test rows, which ${curve} scores. ${advice}`);
  if (!onValidationRows(curve!))
    throw refusal('Set data.validation, and tune by a metric that reads validationScores.');
  const all = runPlans.map(({ experiment }) => experiment.data);
  if (!all.every(isFile))
    throw refusal(
      'A stream has no validation rows, so tune on a file of its rows, with kind: file.',
    );
  if (all.some(({ validation }) => validation === 0))
    throw refusal('Raise data.validation above 0, or leave it out.');
  if (all.every(({ validation }) => validation)) return [];
  const swept = sweep?.data?.map((data) => ({ validation: VALIDATION, ...(data as object) }));
  return [swept ? `sweep.data=${JSON.stringify(swept)}` : `data.validation=${VALIDATION}`];
}

export async function tune(
  file: string,
  options: RunOptions & { by?: string; highest?: boolean },
): Promise<void> {
  const { by, set = [], plugin: plugins, threads } = options;
  const { input, folder } = await read(file, { set });
  const output = await OutputFolder.open(options.out, file);
  compileForSimulation();
  let validation: string[] = [];
  const { result } = await present(
    output,
    async (shown) => {
      const stateDir = resolve(output.folder, 'state');
      const opened = (more: string[]) =>
        open(file, { ...shown, set: [...set, ...more], plugins, threads, stateDir });
      const first = await opened([]);
      const evaluation = prepareFor(by, first.experimentPlan);
      validation = validationFor(by, first.experimentPlan, input as ExperimentInput);
      const more = [...evaluation, ...validation];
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
      validation.length > 0
        ? `${VALIDATION} of the training rows gave no validation score. Set a larger data.validation.`
        : `no run has ${by ?? 'an MSD or a loss'} to be judged by. Choose a curve with --by.`,
    );
  const notes = [
    tuning.replaces &&
      `The values were chosen on validation rows, so that ${tuning.replaces} stays a fair score.`,
    validation.length > 0 &&
      `For that, ${100 * VALIDATION}% of the training rows were set aside. ${TUNED} learns from all of them again.`,
  ].filter((note) => typeof note === 'string');
  const parts = [
    tableText(tuning.table),
    remarksText({ title: 'Notes', lines: notes }),
    remarksText({ title: 'Warnings', lines: tuning.warnings }),
  ];
  process.stdout.write(`\n${paragraphs(parts)}`);
  if (tuning.best.length === 0)
    throw new Error(`no algorithm held up at any of its values, so no new ${TUNED} is written.`);
  const text = tunedYaml(result, tuning, input as ExperimentInput, (it) => resolve(folder, it));
  const [path] = writeExports(output.folder, { [TUNED]: text }, warn);
  process.stdout.write(`\nTuned: ${plain(path)}\n`);
}
