/** The summary's tables of a run's `curves`, and of its way to the target. */
import type { Result, RunResult } from '../core/result.js';
import { formatBytes, formatCount, formatDb, formatNumber } from './format.js';
import { sweptPaths } from './names.js';
import { quantitiesOf, type Quantity } from './quantities.js';
import { keyColumns, shown, tableOf, type Table } from './table.js';

/** At the run's last iteration. The last values of a run that stopped early are not final ones. */
export function finalValue(run: RunResult, quantity: Quantity): number | undefined {
  const curve =
    run.status === 'completed' || run.status === 'running' ? quantity.of(run) : undefined;
  return (
    (curve?.iterations.at(-1) === run.iterations.at(-1) ? curve?.mean.at(-1) : null) ?? undefined
  );
}

export function curvesTable({ runs }: Pick<Result, 'runs'>): Table | undefined {
  const quantities = quantitiesOf(runs).filter(
    (it) => it.listed && runs.some((run) => finalValue(run, it) !== undefined),
  );
  if (quantities.length === 0) return undefined;
  const columns = quantities.map((it) => ({
    header: it.name,
    unit: it.scale === 'db' ? 'dB' : undefined,
    cell: (run: RunResult) =>
      shown(finalValue(run, it), it.scale === 'db' ? formatDb : (value) => formatNumber(value, 4)),
  }));
  return tableOf<RunResult>(
    runs,
    [...keyColumns(runs), ...columns],
    'Curves at the last iteration',
  );
}

export function targetTable({ runs, experiment: { target }, engine }: Result): Table | undefined {
  if (!runs.some(({ reached }) => reached !== undefined)) return undefined;
  const swept = !target || sweptPaths(runs).some((path) => path.startsWith('target'));
  const level = target?.below === undefined ? `≥ ${target?.above}` : `≤ ${target.below}`;
  const missed = ({ status }: RunResult) => (status === 'running' ? 'not yet' : 'not reached');
  return tableOf<RunResult>(
    runs,
    [
      ...keyColumns(runs),
      {
        header: 'iterations',
        cell: (run) => (run.reached ? formatCount(run.reached.iteration) : missed(run)),
      },
      {
        header: 'seconds',
        unit: engine === 'simulator' ? 'virtual' : undefined,
        cell: ({ reached }) => reached && formatNumber(reached.seconds),
      },
      { header: 'bytes', cell: ({ reached }) => reached && formatBytes(reached.bytes) },
    ],
    `To the first sample ${swept ? 'that meets the target' : `with ${target.curve} ${level}`}`,
  );
}
