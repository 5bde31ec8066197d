import type { Result } from '../../core/result.js';
import {
  comparisonOf,
  comparisonTable,
  memberName,
  type ComparedResult,
} from '../../report/comparison.js';
import { curvesTable } from '../../report/curve-tables.js';
import { shorten } from '../../report/format.js';
import { pacesTable } from '../../report/paces.js';
import { runsFootnote } from '../../report/result-tables.js';
import { isTimed } from '../../report/x-axes.js';
import { call, experimentPath, type ApiError } from '../api/client.js';
import { useLoaded } from '../api/hooks.js';
import type { Overview } from '../api/overview.js';
import { Loading, NotFound, Notice, Title } from '../parts/states.js';
import { TableView } from '../parts/tables.js';
import { PlotPanel } from '../plots/panel.js';
import { addressOf } from '../route.js';

const REASONS: Record<number, string> = {
  404: 'it was deleted, or belongs to another orchestrator.',
  409: 'it has no result. It has not ended, or it ended before its first run.',
};

async function gather(ids: string[], signal: AbortSignal) {
  const members: ComparedResult[] = [];
  const problems: string[] = [];
  for (const id of ids) {
    const leaveOut = (reason: string) =>
      problems.push(`The experiment ${shorten(id, 40)} is left out: ${reason}`);
    await call<Result>(experimentPath(id, 'result'), { signal }).then(
      (result) => (result.runs.length > 0 ? members.push({ id, result }) : leaveOut(REASONS[409])),
      (error: ApiError) => {
        if (error.status === 0) throw error;
        leaveOut(REASONS[error.status] ?? error.message);
      },
    );
  }
  return { members, runs: comparisonOf(members), problems };
}

export function ComparePage({ list, overview }: { list: string; overview: Overview }) {
  const { value } = useLoaded(
    (signal) => gather([...new Set(list.split(',').filter(Boolean))], signal),
    [list, overview.online],
  );
  if (!value) return <Loading>Loading the results…</Loading>;
  const { members, runs, problems } = value;
  const leftOut = problems.map((problem) => <Notice tone="warn">{problem}</Notice>);
  if (runs.length === 0) return <NotFound title="There is nothing to compare">{leftOut}</NotFound>;
  const timed = members.some(({ result }) => isTimed(result));
  const footnote = runsFootnote({ runs });
  return (
    <>
      <div class="heading">
        <Title>Comparison</Title>
        {members.map((it) => (
          <a href={addressOf.experiment(it.id)}>{memberName(it, members)}</a>
        ))}
      </div>
      {leftOut}
      <section class="card" aria-label="Curves">
        <PlotPanel runs={runs} timed={timed} unlabelled together />
      </section>
      <section class="card stack details" aria-label="Results">
        <TableView table={comparisonTable(runs, timed)} />
        {footnote && <p class="muted">{footnote}</p>}
        <TableView table={curvesTable({ runs }, timed)} />
        <TableView table={pacesTable({ runs })} />
      </section>
    </>
  );
}
