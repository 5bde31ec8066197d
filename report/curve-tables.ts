/** The summary's tables of a run's `curves`, and of its way to the target. */
import type { Result, RunResult } from '../core/result.js';
import { finalLevel } from '../core/statistics/level.js';
import {
  compared,
  NOT_NEGATIVE,
  rangeOf,
  repeatsOf,
  withInterval,
  type Compared,
} from './compared.js';
import { formatDb, formatNumber } from './format.js';
import { sweptPaths } from './names.js';
import { quantitiesOf, type Quantity } from './quantities.js';
import { statusColumn } from './result-tables.js';
import { keyColumns, tableOf, type ColumnOf, type ReportTable } from './table.js';
import { atTheEnd, isTimed, X_AXES, X_AXIS_NAMES, type Runs, type XAxis } from './x-axes.js';

/** The level at the run's end. The last values of a run that stopped early are not final ones. */
export function finalValue(run: RunResult, quantity: Quantity): number | undefined {
  const curve =
    run.status === 'completed' || run.status === 'running' ? quantity.of(run) : undefined;
  return finalLevel(run, curve);
}

export const formatOf = ({ scale }: Quantity) =>
  scale === 'db' ? formatDb : (value: number) => formatNumber(value, 4);

export const curveColumn = (quantity: Quantity): ColumnOf<Compared> => ({
  header: quantity.name,
  unit: quantity.scale === 'db' ? 'dB' : undefined,
  cell: (run) =>
    withInterval(run, (it) => finalValue(it, quantity), formatOf(quantity), rangeOf(quantity.name)),
});

export function curvesTable(result: Runs, timed = isTimed(result)): ReportTable | undefined {
  const runs = compared(result.runs);
  const quantities = quantitiesOf(runs).filter(
    (it) => it.listed && runs.some(curveColumn(it).cell),
  );
  if (quantities.length === 0) return undefined;
  return tableOf<Compared>(
    runs,
    [...keyColumns(runs), ...quantities.map(curveColumn)],
    `Curves ${atTheEnd(timed)}${runs.some(({ period }) => period) ? ', or over the last cycle of a periodic run' : ''}`,
  );
}

/** What stands in place of the time to the target. A run that diverged or was stopped has not missed it. */
function missedIn(run: Compared): string | undefined {
  const stopped = repeatsOf(run).filter(({ status }) => !['completed', 'running'].includes(status));
  if (stopped.length > 0) return statusColumn.cell({ ...run, status: stopped[0].status }) as string;
  const some = repeatsOf(run).filter(({ reached }) => reached).length;
  if (some > 0) return `reached in ${some} of ${repeatsOf(run).length}`;
  if (run.reached === undefined) return undefined;
  return run.status === 'running' ? 'not yet' : 'not reached';
}

/** A mean over only the seeds that reached the target would flatter a method, so there is none. */
export function targetColumns(
  { engine, experiment }: Result,
  runs: Compared[],
  unit?: string,
  axes = X_AXIS_NAMES,
): ColumnOf<Compared>[] {
  const tookTime = !unit || runs.some(({ seconds }) => seconds > 0);
  const taken = (run: Compared, x: XAxis) =>
    withInterval(
      run,
      ({ reached }) => reached?.[X_AXES[x].reached],
      X_AXES[x].format,
      NOT_NEGATIVE,
    );
  const first = tookTime && isTimed({ experiment, runs }) ? 'seconds' : 'iterations';
  const clock = engine === 'simulator' && 'virtual';
  return [...new Set<XAxis>([first, ...axes])].map((x) => ({
    header: x,
    unit: [x === 'seconds' && clock, unit].filter(Boolean).join(', ') || undefined,
    cell: (run) =>
      (x !== 'seconds' || tookTime) && (taken(run, x) ?? (x === first && missedIn(run))),
  }));
}

/** A sweep may give a target that the experiment itself lacks. */
export const isTargeted = ({ experiment, runs }: Result) =>
  experiment.target !== undefined || runs.some(({ reached }) => reached !== undefined);

export function targetTable(result: Result): ReportTable | undefined {
  const runs = compared(result.runs);
  const { target } = result.experiment;
  if (!isTargeted(result)) return undefined;
  const swept = !target || sweptPaths(runs).some((path) => path.startsWith('target'));
  const level = target?.below === undefined ? `≥ ${target?.above}` : `≤ ${target.below}`;
  return tableOf<Compared>(
    runs,
    [...keyColumns(runs), ...targetColumns(result, runs)],
    `To the first sample ${swept ? 'that meets the target' : `with ${target.curve} ${level}`}`,
  );
}
