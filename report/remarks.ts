/** The sentences around the tables: what was run, and what happened on the way. */
import { describeLength } from '../core/experiment/length.js';
import type { Schedule } from '../core/experiment/types.js';
import type { GraphSummary, Result, RunResult } from '../core/result.js';
import { counted, listed, plain } from '../core/text.js';
import { formatCount, formatNumber, groupBy, shorten } from './format.js';
import { bracketed, nameOf, runName, sweptPaths, type Labelled } from './names.js';
import { termsOf } from './result-tables.js';
import { X_AXES, xValues } from './x-axes.js';

export interface Remarks {
  title: string;
  lines: string[];
}

export function describeExperiment({ experiment, engine, runs }: Result): string {
  const swept = sweptPaths(runs);
  const unlessSwept = (path: string, text: string) => (swept.includes(path) ? [] : text);
  return [
    `${experiment.cost.kind} on ${experiment.data.kind} data`,
    swept.includes('seconds') ? [] : unlessSwept('iterations', describeLength(experiment)),
    unlessSwept('trials', counted(experiment.trials, 'trial')),
    unlessSwept('seed', `seed ${experiment.seed}`),
    engine === 'simulator' ? 'simulated' : 'on real nodes',
  ]
    .flat()
    .join(', ');
}

/** In place of a summary with a row for every setting. It ends with a newline. */
export function describeSweep(result: Result): string {
  const counts = [...groupBy(result.runs, ({ status }) => status)].map(
    ([status, runs]) => `${formatCount(runs.length)} ${status}`,
  );
  return `${plain(result.experiment.name)}: ${counted(result.runs.length, 'run')}, ${counts.join(', ')}\n`;
}

export function describeGraph({ experiment, graph, runs }: Result): string {
  // The result's graph is the first run's.
  const { topology = experiment.topology, ...swept } = runs[0]?.parameters ?? {};
  const kind = swept['topology.kind'] ?? (topology as typeof experiment.topology).kind;
  const scheduled =
    experiment.schedule && !sweptPaths(runs).some((it) => it.startsWith('schedule'));
  return [
    `${graph.directed ? 'directed ' : ''}${kind} graph: ${sizeOfGraph(graph)}`,
    // A schedule has other weights than the whole topology.
    ...(graph.edges.length > 0 && !scheduled ? spectrumOf(graph, nearOne) : []),
    ...(runs.some((run) => run.graph) ? ['varied by the sweep'] : []),
    ...(scheduled ? [`under ${describeSchedule(experiment.schedule!)}`] : []),
  ].join(', ');
}

export const sizeOfGraph = ({ agents, edges, directed }: GraphSummary) =>
  `${counted(agents.length, 'agent')}, ${counted(edges.length, directed ? 'arc' : 'edge')}`;

/** As much of it as the graph has. */
export function spectrumOf(graph: GraphSummary, format: (value: number) => string): string[] {
  const all = { 'λ₂': graph.lambda2, λ_min: graph.lambdaMin, 'mixing rate': graph.mixingRate };
  return Object.entries(all).flatMap(([name, it]) =>
    it === null ? [] : `${name} = ${format(it)}`,
  );
}

export function describeSchedule(schedule: Schedule): string {
  if (schedule.kind === 'sequence')
    return `a sequence of ${counted(schedule.edges.length, 'graph')}`;
  const { kind, ...rest } = schedule;
  const settings = Object.entries(rest).map(([key, value]) => `${key} = ${value}`);
  return settings.length > 0 ? `${kind} (${settings.join(', ')})` : kind;
}

/** An eigenvalue, with enough digits to tell it from 1. */
export function nearOne(value: number): string {
  const gap = 1 - Math.abs(value);
  const digits = gap > 0 ? Math.min(12, Math.max(3, 1 - Math.floor(Math.log10(gap)))) : 3;
  return String(Number(value.toFixed(digits)));
}

/** Says each sentence once, after the names of the runs that it is about. */
export function shared<Run extends Labelled>(
  runs: readonly Run[],
  sentencesOf: (run: Run) => string | string[] | undefined,
): string[] {
  const said = runs.flatMap((run) =>
    [...new Set([sentencesOf(run) ?? []].flat())].map((sentence) => ({ run, sentence })),
  );
  const byLabel = groupBy(runs, (run) => run.label);
  return [...groupBy(said, ({ sentence }) => sentence)].map(([sentence, about]) => {
    if (about.length === runs.length) return sentence;
    const names = [...groupBy(about, ({ run }) => run.label)].flatMap(([label, some]) =>
      some.length === byLabel.get(label)?.length
        ? shorten(nameOf(some[0].run), 60)
        : some.map(({ run }) => shorten(runName(run), 60)),
    );
    const several = names.length > 1;
    const shown = several ? names.map(bracketed) : names;
    return `${listed(shown, 4)}: ${sentence}`;
  });
}

function describeEvents({ events, asynchronous }: RunResult): string[] {
  const count = asynchronous ? 'mean iteration' : 'iteration';
  return events.map(
    ({ seconds, iteration, detail }) =>
      `at ${formatNumber(seconds)} s, ${count} ${formatCount(iteration)}: ${detail}`,
  );
}

/** A mean count says little of when an agent was away, so an asynchronous run gives the times. */
function describeAbsences(run: RunResult): string[] {
  const x = run.asynchronous ? 'seconds' : 'iterations';
  return [...groupBy(run.absences ?? [], ({ agent }) => agent)].map(([agent, all]) => {
    const times = all.map(({ from, to }) =>
      [...new Set(xValues(run, x, [from, to])!.map((it) => X_AXES[x].format(it)))].join(' to '),
    );
    return `agent ${agent}, at ${x === 'seconds' ? `${listed(times)} s` : `iterations ${listed(times)}`}`;
  });
}

/** What a run's held-out score means. The notes say so where an earlier release meant something else. */
function definitionsOf({ model, redefined }: RunResult): string[] {
  if (!model?.holdout || redefined?.includes('holdout')) return [];
  return [
    `The model is the first trial's${termsOf(model).length > 0 ? ", and its coefficients are the agents' average" : ''}. The held-out score is the mean over the agents' own models, each on all test or held-out rows.`,
  ];
}

/** Reasons, events and notes, without the kinds that there are none of. */
export function remarksOn({ runs, notes, growth }: Result): Remarks[] {
  const runNotes = shared(runs, (run) => [...run.notes, ...definitionsOf(run)]);
  const growthNotes = shared(growth ?? [], (fit) => fit.note);
  return [
    { title: 'Runs that stopped', lines: shared(runs, (run) => run.reason) },
    { title: 'Absent', lines: shared(runs, describeAbsences) },
    { title: 'Events', lines: shared(runs, describeEvents) },
    { title: 'Notes', lines: [...new Set([...notes, ...runNotes, ...growthNotes])] },
  ].filter(({ lines }) => lines.length > 0);
}

export function noPredictionRemarks(
  runs: readonly (Labelled & Pick<RunResult, 'noPrediction' | 'noApproximation'>)[],
): Remarks {
  const lines = [
    ...shared(runs, (run) => run.noPrediction),
    ...shared(
      runs,
      ({ noApproximation: why }) => why && `the approximate steady state is left out: ${why}`,
    ),
  ];
  return { title: 'No prediction', lines };
}
