/** Has the agents agree on their data, and finds w°. */
import { hasRegret } from '../core/agent/lateness.js';
import type { Breathe } from '../core/breathe.js';
import { sharedDraws } from '../core/data/holdout.js';
import { hasClosedForm, referenceRows, shapeOf } from '../core/data/local.js';
import { agree } from '../core/data/table-agreement.js';
import type { Survey, TablePlan } from '../core/data/table-types.js';
import { InputError } from '../core/errors.js';
import { isFile, isLinearModel, isStream } from '../core/experiment/types.js';
import { findOptimum } from '../core/solvers/optimum.js';
import type { Oracle } from '../core/solvers/types.js';
import { counted } from '../core/text.js';
import { listOf } from '../core/vector.js';
import { digestOf } from '../runtime/digest.js';
import type { Delayed, Setup } from '../runtime/queries.js';
import { askJson, type Fleet } from './fleet.js';
import type { RunRecord } from './record.js';
import { checkWithDimension, checkWritable, type Study, type Subject } from './study.js';

export interface Prepared {
  setup: Setup;
  dimension: number;
  surveys?: Survey[];
  optimum?: Float64Array;
  notes: string[];
}

export function oracleOf(fleet: Fleet, setup: Setup, delayed?: Delayed): Oracle {
  return async (points, wanted) => {
    const answers = await fleet.ask(setup, { kind: 'evaluate', hessian: wanted, delayed }, points);
    return answers.map(({ vectors: [[value], gradient, hessian] }) => ({
      value,
      gradient,
      hessian,
    }));
  };
}

/** `record` is that of a run which is replayed. */
async function agreed(
  id: string,
  subject: Subject,
  fleet: Fleet,
  record?: RunRecord,
): Promise<Prepared> {
  const { experiment, catalogue, graph } = subject;
  const { seed, cost, data } = experiment;
  const { agents } = graph;
  const setup: Setup = { id, seed, cost, data, agents };
  if (!isFile(data) && !isStream(data))
    return { setup, dimension: shapeOf(setup, catalogue).dimension, notes: [] };

  let surveys = await askJson<Survey>(fleet, setup, { kind: 'survey' });
  const draws =
    isFile(data) && data.holdout > 0 && data.split === 'none' ? sharedDraws(surveys) : undefined;
  setup.holdoutDraws = record ? record.holdoutDraws : draws;
  // The moments are of the rows that are not held out.
  if (setup.holdoutDraws) surveys = await askJson<Survey>(fleet, setup, { kind: 'survey' });
  const table = agree(surveys, { data, cost: catalogue.cost(cost.kind), agents });
  checkWithDimension(subject, table.dimension);
  setup.table = table;
  if (isFile(data))
    setup.fingerprints = await askJson<string>(fleet, setup, { kind: 'fingerprint' });
  const leak =
    'In the recorded run, agents learnt from rows that others held out, so the held-out score is too good.';
  const notes = [...table.notes, ...(draws && !setup.holdoutDraws ? [leak] : [])];
  return { setup, dimension: table.dimension, surveys, notes };
}

/** What generated rows stand for, where a cost has no closed form on them. */
async function referenceOf({ setup }: Prepared, subjects: Subject[], fleet: Fleet) {
  const { data, agents } = setup;
  if (setup.table || hasClosedForm(setup)) return { drifts: false, notes: [] };
  const [{ catalogue }] = subjects;
  const count = referenceRows(agents.length, shapeOf(setup, catalogue).width);
  const rounds = Math.max(...subjects.map(({ experiment }) => experiment.iterations));
  const drifts =
    !isLinearModel(data) &&
    !catalogue.source(data.kind).periodic &&
    (await askJson<boolean>(fleet, setup, { kind: 'drifts', rounds })).includes(true);
  const notes = [
    drifts
      ? `There is no MSD: the rows of ${data.kind} depend on the round, so no one w° holds for a whole run.`
      : `This cost has no closed form on this data, so w° and batch: full rest on ${counted(count, 'generated row')} for each agent.`,
  ];
  if (drifts && subjects.some(({ experiment }) => experiment.batch === 'full'))
    notes.push(
      `batch: full does not follow the rounds: it pools the rows of the first ${counted(count, 'round')}.`,
    );
  return { drifts, notes };
}

/** `subjects` are the runs on this problem. */
async function withOptimum(
  agreement: Prepared,
  subjects: Subject[],
  fleet: Fleet,
  breathe: Breathe,
  known?: number[] | null,
): Promise<Prepared> {
  const { setup, dimension } = agreement;
  if (isStream(setup.data)) return agreement;
  const { drifts, notes } = await referenceOf(agreement, subjects, fleet);
  const stale = `The rows of ${setup.data.kind} depend on the round, so the recorded w° and this MSD hold only if they repeat.`;
  const prepared = {
    ...agreement,
    notes: [...agreement.notes, ...(drifts && known ? [stale] : notes)],
  };
  if (known) return { ...prepared, optimum: Float64Array.from(known) };
  if (drifts) return prepared;
  const [{ catalogue }] = subjects;
  const problem = {
    agents: setup.agents.length,
    dimension,
    quadratic: catalogue.cost(setup.cost.kind).quadratic ?? false,
    l2: setup.cost.l2,
    coordinates: setup.table?.coordinates,
  };
  try {
    return { ...prepared, optimum: await findOptimum(oracleOf(fleet, setup), problem, breathe) };
  } catch (error) {
    // Regret is measured from x*, which needs no unique w°.
    const online = subjects.every(({ experiment, algorithm }) => hasRegret(experiment, algorithm));
    if (!online || !(error instanceof InputError)) throw error;
    return { ...prepared, notes: [...prepared.notes, `There is no MSD: ${error.detail}`] };
  }
}

/** One for each run; runs on the same problem share theirs. A replay keeps to what is `recorded`. */
export async function prepare(
  id: string,
  study: Study,
  fleet: Fleet,
  breathe: Breathe,
  recorded: (RunRecord | null)[] = [],
): Promise<Prepared[]> {
  const keys = study.subjects.map(({ experiment: { seed, cost, data }, graph }) =>
    digestOf([seed, cost, data, graph.agents]),
  );
  // A table has the same columns under every seed, so a sweep is refused as soon as it has been read once.
  const sources = study.subjects.map(({ experiment: { data } }) => digestOf(data));
  const tables = new Map<string, TablePlan>();
  const all: Prepared[] = [];
  for (const key of new Set(keys)) {
    const places = [...keys.keys()].filter((i) => keys[i] === key);
    const subjects = places.map((i) => study.subjects[i]);
    const record = places.map((i) => recorded[i]).find(Boolean) ?? undefined;
    const agreement = await agreed(id, subjects[0], fleet, record);
    for (const subject of subjects) checkWithDimension(subject, agreement.dimension);
    const { table } = agreement.setup;
    if (table && !tables.has(sources[places[0]])) {
      tables.set(sources[places[0]], table);
      await checkWritable(study, (i) => tables.get(sources[i]), breathe);
    }
    const prepared = await withOptimum(agreement, subjects, fleet, breathe, record?.optimum);
    for (const i of places) all[i] = prepared;
  }
  return all;
}

/** Plain JSON. Runs on the same problem still share theirs when it is read back. */
export interface StoredPrepared {
  problems: (Omit<Prepared, 'optimum'> & { optimum?: number[] })[];
  places: number[];
}

export function preparedToJson(all: Prepared[]): StoredPrepared {
  const distinct = [...new Set(all)];
  const problems = distinct.map((it) => ({ ...it, optimum: it.optimum && listOf(it.optimum) }));
  return { problems, places: all.map((it) => distinct.indexOf(it)) };
}

export function preparedFromJson({ problems, places }: StoredPrepared): Prepared[] {
  const all = problems.map((it) => ({
    ...it,
    optimum: it.optimum && Float64Array.from(it.optimum),
  }));
  return places.map((place) => all[place]);
}
