/** Has the agents agree on their data, and finds w°. */
import { hasRegret } from '../core/agent/lateness.js';
import type { Breathe } from '../core/breathe.js';
import { hasClosedForm, referenceRows, shapeOf } from '../core/data/local.js';
import { agree } from '../core/data/table-agreement.js';
import type { Survey } from '../core/data/table-types.js';
import { InputError } from '../core/errors.js';
import { isFile, isStream } from '../core/experiment/types.js';
import { findOptimum } from '../core/solvers/optimum.js';
import type { Oracle } from '../core/solvers/types.js';
import { counted } from '../core/text.js';
import type { Delayed, Setup } from '../runtime/queries.js';
import type { Fleet } from './fleet.js';
import { checkWithDimension, type Study, type Subject } from './study.js';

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

async function agreed(id: string, subject: Subject, fleet: Fleet): Promise<Prepared> {
  const { experiment, catalogue, graph } = subject;
  const { seed, cost, data } = experiment;
  const { agents } = graph;
  const setup: Setup = { id, seed, cost, data, agents };
  if (!isFile(data) && !isStream(data)) {
    const { dimension, width } = shapeOf(setup, catalogue);
    const rows = counted(referenceRows(agents.length, width), 'generated row');
    const note = `This cost has no closed form on this data, so w° and batch: full rest on ${rows} for each agent.`;
    return { setup, dimension, notes: hasClosedForm(setup) ? [] : [note] };
  }
  const surveys = (await fleet.ask(setup, { kind: 'survey' })).map(({ json }) => json as Survey);
  const table = agree(surveys, { data, cost: catalogue.cost(cost.kind), agents });
  checkWithDimension(subject, table.dimension);
  const answers = isFile(data)
    ? await fleet.ask({ ...setup, table }, { kind: 'fingerprint' })
    : undefined;
  const fingerprints = answers?.map(({ json }) => json as string);
  return {
    setup: { ...setup, table, fingerprints },
    dimension: table.dimension,
    surveys,
    notes: [...table.notes],
  };
}

async function withOptimum(
  prepared: Prepared,
  { subjects, catalogue }: Study,
  fleet: Fleet,
  breathe: Breathe,
) {
  const { setup, dimension } = prepared;
  if (isStream(setup.data)) return prepared;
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

/** One for each run; runs on the same problem share theirs. `known` is a replay's recorded w°. */
export async function prepare(
  id: string,
  study: Study,
  fleet: Fleet,
  breathe: Breathe,
  known?: (index: number) => number[] | null | undefined,
): Promise<Prepared[]> {
  const problems = new Map<string, Prepared>();
  const all = [];
  for (const [index, subject] of study.subjects.entries()) {
    const { seed, cost, data } = subject.experiment;
    const key = JSON.stringify([seed, cost, data, subject.graph.agents]);
    let prepared = problems.get(key) ?? (await agreed(id, subject, fleet));
    checkWithDimension(subject, prepared.dimension);
    if (!problems.has(key)) {
      const optimum = known?.(index);
      prepared = optimum
        ? { ...prepared, optimum: Float64Array.from(optimum) }
        : await withOptimum(prepared, study, fleet, breathe);
      problems.set(key, prepared);
    }
    all.push(prepared);
  }
  return all;
}

/** For the store. Runs on the same problem still share theirs when it is read back. */
export function preparedToJson(all: Prepared[]): string {
  const distinct = [...new Set(all)];
  const problems = distinct.map((it) => ({ ...it, optimum: it.optimum && [...it.optimum] }));
  return JSON.stringify({ problems, places: all.map((it) => distinct.indexOf(it)) });
}

export function preparedFromJson(json: string): Prepared[] {
  const { problems, places } = JSON.parse(json) as { problems: Prepared[]; places: number[] };
  for (const it of problems) it.optimum &&= Float64Array.from(it.optimum);
  return places.map((place) => problems[place]);
}
