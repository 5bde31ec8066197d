/** Has the agents agree on their data, and finds w°. */
import type { Setup } from '../formats/agent-data/queries.js';
import { activeTransforms } from '../core/transforms/active.js';
import { lossOf, shapeOf } from '../core/data/problem.js';
import type { ShardSummary, TablePlan } from '../core/data/table-types.js';
import type { Unusable } from '../core/data/unusable.js';
import { checkSize } from '../core/experiment/check-size.js';
import { LIMITS, within } from '../core/limits.js';
import { inSweep } from '../core/experiment/sweep.js';
import { splitSeedOf } from '../core/data/table-fields.js';
import { isFile, isStream, type Experiment } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { mergeSchemas } from '../formats/shares/merge-schemas.js';
import { checkFirstIndices } from '../formats/sniff/first-index.js';
import { checkOrders } from '../formats/shares/headers.js';
import { notesOnOverlap, type TestAnswer } from '../formats/shares/training-rows.js';
import { digestOf } from '../system/digest.js';
import { askJson, type Backend } from './backend.js';
import { notesOnFit } from './fit.js';
import { holdoutRuleOf } from './holdout.js';
import { noteOnZeros, optimumKey, solved } from './optimum.js';
import { checkWithDimension, checkWritable, type ExperimentPlan, type RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import type { RunRecord } from './record.js';
import { notesOnSpellings } from './spellings.js';

/** A file's problem depends on a seed only through the rows that it picks, so runs with other seeds can share it. */
const problemSeedOf = ({ data, seed }: Experiment) =>
  isFile(data) ? splitSeedOf(data, seed) : seed;

/** `record` is that of a run which is replayed. */
async function agreed(
  id: string,
  plan: RunPlan,
  backend: Backend,
  maybeYield: MaybeYield,
  record?: RunRecord,
): Promise<Prepared> {
  const { experiment, catalogue, graph } = plan;
  const { cost, data } = experiment;
  const seed = problemSeedOf(experiment);
  const { agents } = graph;
  let setup: Setup = { id, seed, cost, data, agents };
  if (!isFile(data) && !isStream(data))
    return { setup, dimension: shapeOf(setup, catalogue).dimension, notes: [] };

  if (isFile(data)) {
    const unusable = await askJson<Unusable | null>(backend, setup, { kind: 'unusable' });
    if (unusable.every((it) => it !== null)) setup = { ...setup, unusable };
  }
  let summaries = await askJson<ShardSummary>(backend, setup, { kind: 'summary' });
  const rule = await holdoutRuleOf(setup, summaries, backend, maybeYield);
  const { holdoutDraws, holdoutByKey } = record ?? rule;
  setup = { ...setup, holdoutDraws, holdoutByKey };
  // The moments are of the rows that are not held out.
  if (holdoutDraws ?? holdoutByKey)
    summaries = await askJson<ShardSummary>(backend, setup, { kind: 'summary' });
  const table = mergeSchemas(summaries, { data, cost: catalogue.cost(cost.kind), agents });
  setup = { ...setup, table };
  const { dimension, width } = shapeOf(setup, catalogue);
  checkSize(experiment, catalogue, dimension, width);
  const tests = data.test
    ? await askJson<TestAnswer>(backend, setup, { kind: 'test-summary' })
    : [];
  // A recorded run has had this settled.
  if (!record) checkFirstIndices([...summaries, ...tests]);
  if (isFile(data) || data.test)
    setup = {
      ...setup,
      fingerprints: await askJson<string>(backend, setup, { kind: 'fingerprint' }),
    };
  checkOrders(tests, summaries);
  tests.forEach((answer, k) => {
    const test = { ...answer, overlap: undefined };
    summaries[k] = { ...summaries[k], test, places: undefined };
  });
  const leaked = rule.holdoutByKey ? !holdoutByKey : rule.holdoutDraws && !holdoutDraws;
  const leak =
    'In the recorded run, agents learnt from rows that others held out, so the held-out score is too good.';
  const noneHeld =
    isFile(data) && data.holdout > 0 && summaries.every(({ heldOut }) => heldOut === 0);
  const noValidation =
    isFile(data) && data.validation && !summaries.some(({ validationRows }) => validationRows);
  const notes = [
    ...table.notes,
    ...notesOnSpellings(summaries),
    ...(noneHeld
      ? [`holdout: ${data.holdout} is less than one row of any agent, so there are no test scores.`]
      : []),
    ...(noValidation
      ? [
          `validation: ${data.validation} is less than one row of any agent, so there are no validation scores.`,
        ]
      : []),
    ...new Set(tests.flatMap((it) => it.notes)),
    ...notesOnOverlap(tests),
    ...(leaked ? [leak] : []),
  ];
  return { setup, dimension, summaries, notes };
}

/** SAGA keeps something of every row. */
function checkRowGradients(plan: RunPlan, { setup, summaries = [] }: Prepared): void {
  const { experiment, catalogue, place } = plan;
  const keeper = activeTransforms(plan).find(({ transform }) =>
    transform.needs?.includes('row gradients'),
  );
  if (!keeper) return;
  const rows = summaries.reduce((sum, it) => sum + it.rows!, 0);
  const each = lossOf(setup, catalogue).slopes;
  const what = 'the count of numbers that SAGA keeps (trials × rows × the numbers of a gradient)';
  within(
    experiment.trials * rows * each,
    LIMITS.rowGradients,
    what,
    `algorithms.${place}.${keeper.key}`,
  );
}

/** One for each run; runs on the same problem share theirs. A replay keeps to what is `recorded`, and w° is sought where `solves` says. */
export async function prepare(
  id: string,
  experimentPlan: ExperimentPlan,
  backend: Backend,
  maybeYield: MaybeYield,
  recorded: (RunRecord | null)[] = [],
  solves: (agreed: Prepared, plans: RunPlan[]) => boolean = () => true,
): Promise<Prepared[]> {
  const keys = experimentPlan.runPlans.map((plan) => {
    const { cost, data } = plan.experiment;
    const seed = problemSeedOf(plan.experiment);
    return digestOf([seed, cost, data, plan.graph.agents, optimumKey(plan)]);
  });
  // A table has the same columns under every seed, so a sweep is refused as soon as it has been read once.
  const sources = experimentPlan.runPlans.map(({ experiment: { data } }) => digestOf(data));
  const tables = new Map<string, TablePlan>();
  const all: Prepared[] = [];
  const byKey = new Map<string, number[]>();
  keys.forEach((key, i) => byKey.get(key)?.push(i) ?? byKey.set(key, [i]));
  for (const places of byKey.values()) {
    const runPlans = places.map((i) => experimentPlan.runPlans[i]);
    const record = places.map((i) => recorded[i]).find(Boolean) ?? undefined;
    const agreement = await agreed(id, runPlans[0], backend, maybeYield, record);
    for (const plan of runPlans) {
      try {
        checkWithDimension(plan, agreement.dimension, agreement.setup.table?.width);
        checkRowGradients(plan, agreement);
      } catch (error) {
        throw inSweep(plan, error);
      }
    }
    const { table } = agreement.setup;
    if (table && !tables.has(sources[places[0]])) {
      tables.set(sources[places[0]], table);
      await checkWritable(experimentPlan, (i) => tables.get(sources[i]), maybeYield);
    }
    const prepared = solves(agreement, runPlans)
      ? await solved(agreement, runPlans, backend, maybeYield, record)
      : agreement;
    prepared.notes.push(...notesOnFit(prepared), ...noteOnZeros(prepared, runPlans[0]));
    for (const i of places) all[i] = prepared;
    await maybeYield();
  }
  return all;
}
