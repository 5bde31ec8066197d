import { useMemo, useState } from 'preact/hooks';
import type { Result } from '../../core/result.js';
import type { ExperimentSummary, Live } from '../../core/status.js';
import { counted, plain } from '../../core/text.js';
import { curvesTable, targetTable } from '../../report/curve-tables.js';
import { shorten } from '../../report/format.js';
import { runName } from '../../report/names.js';
import { describeExperiment, describeGraph } from '../../report/remarks.js';
import { remarksOn, noPredictionRemarks } from '../../report/remarks.js';
import { growthTable, modelTable, runsFootnote, runsTable } from '../../report/result-tables.js';
import { call, experimentPath, hasEnded, request, submit } from '../api/client.js';
import { useAction } from '../api/hooks.js';
import type { Overview } from '../api/overview.js';
import { useWatched } from '../api/watch.js';
import { runsInWords } from '../network/moments.js';
import { NetworkPanel } from '../network/panel.js';
import { faultsOf } from '../network/scene.js';
import { Confirmed } from '../parts/controls.js';
import { Downloads } from '../parts/downloads.js';
import { Badge, Loading, NotFound, Notice, percent, Sentence, Title } from '../parts/states.js';
import { RemarksView, TableView } from '../parts/tables.js';
import { PlotPanel } from '../plots/panel.js';
import { addressOf, go } from '../route.js';

function Heading({ summary, overview }: { summary: ExperimentSummary; overview: Overview }) {
  const { id, name, status, detail } = summary;
  const { act, busy, error } = useAction();
  const change = (work: () => Promise<unknown>) => () => act(() => work().then(overview.refresh));
  const cancel = change(() => call(experimentPath(id, 'cancel'), { method: 'POST' }));
  const again = change(async () => {
    const copy = await submit(await call<object>(experimentPath(id, 'experiment')));
    go(addressOf.experiment(copy.id));
  });
  const remove = change(async () => {
    await request(experimentPath(id), { method: 'DELETE' });
    go(addressOf.history);
  });
  return (
    <>
      <div class="heading">
        <Title>{name}</Title>
        <Badge status={status} />
        {status === 'running' && (
          <span class="progress">
            <progress value={summary.progress} aria-label="Progress" />
            <b>{percent(summary)}</b>
            <span class="muted">{shorten(detail ?? '', 60)}</span>
          </span>
        )}
        <div class="row aside">
          <button disabled={busy} onClick={hasEnded(summary) ? again : cancel}>
            {hasEnded(summary) ? 'Run again' : 'Cancel'}
          </button>
          <a class="button" href={addressOf.copy(id)}>
            Edit a copy
          </a>
          {hasEnded(summary) && (
            <Confirmed
              verb="Delete"
              question={`Delete “${shorten(name, 60)}” and its result? This cannot be undone.`}
              onConfirm={remove}
            />
          )}
        </div>
      </div>
      <Notice tone="bad">{error}</Notice>
    </>
  );
}

/** What holds it up or ended it, and what to do about that. */
function Trouble({ summary, live }: { summary: ExperimentSummary; live?: Live }) {
  const { id, status, detail = '', warnings } = summary;
  const lost = live?.agents.some(({ connected }) => !connected);
  const goesOn = detail.startsWith('going on without');
  return (
    <>
      {status === 'failed' && (
        <Notice tone="bad">
          <b>It failed:</b> <Sentence text={detail.replace(/\.?$/, '.')} /> Mend the cause and run
          it again, or <a href={addressOf.copy(id)}>change the experiment</a>.
        </Notice>
      )}
      {status === 'running' && goesOn && (
        <Notice tone="warn">
          <Sentence text={`The run is ${detail}.`} />
          {lost && ' Start the lost node again under its name, and it joins in.'}
        </Notice>
      )}
      {status === 'running' &&
        !goesOn &&
        (lost || /^(waiting for (node|a link)|link )/.test(detail)) && (
          <Notice tone="warn">
            <b>Held up:</b> <Sentence text={detail.replace(/\.?$/, '.')} />
            {lost && ' Start the lost node again under its name, and the run goes on.'}
          </Notice>
        )}
      {warnings.map((warning) => (
        <Notice tone="warn">{plain(warning)}</Notice>
      ))}
    </>
  );
}

function Runs({
  summary,
  result,
  live,
}: {
  summary: ExperimentSummary;
  result: Result;
  live?: Live;
}) {
  const { id } = summary;
  const [chosen, choose] = useState<number>();
  const runs = useMemo(() => runsInWords(result), [result]);
  const index = chosen ?? (hasEnded(summary) ? 0 : runs.length - 1);
  const run = runs[index];
  const now = live?.run === index && run.status === 'running' ? live : undefined;
  // Choosing the running run goes back to following the experiment.
  const pick = (i: number) => choose(runs[i].status === 'running' ? undefined : i);
  return (
    <>
      <div class="columns">
        <section class="card stack" aria-label="Network">
          <div class="row">
            <h2>Network</h2>
            <span class="row" role="status">
              {now && faultsOf(now).map((fault) => <span class="badge failed">{fault}</span>)}
            </span>
            {runs.length > 1 && (
              <select
                class="aside"
                aria-label="Run"
                value={index}
                onChange={({ currentTarget }) => pick(Number(currentTarget.value))}
              >
                {runs.map((it, i) => (
                  <option value={i}>{shorten(runName(it), 40)}</option>
                ))}
              </select>
            )}
          </div>
          <NetworkPanel {...{ id, result, run }} live={now} />
        </section>
        <section class="card" aria-label="Curves">
          <PlotPanel runs={runs} featured={run} />
        </section>
      </div>
      <section class="card stack details" aria-label="Results">
        <TableView table={runsTable(result)} />
        <p class="muted">
          {describeExperiment(result)}; {describeGraph(result)}. {runsFootnote(result)}
        </p>
        <TableView table={targetTable(result)} />
        <TableView table={curvesTable(result)} />
        <TableView table={growthTable(result)} />
        <TableView table={modelTable(result)} />
        {[...remarksOn({ ...result, runs }), noPredictionRemarks(runs)].map((remarks) => (
          <RemarksView key={remarks.title} {...remarks} />
        ))}
        {hasEnded(summary) && <Downloads id={id} result={result} />}
      </section>
    </>
  );
}

function Waiting({ summary: { status, detail, agents, runs } }: { summary: ExperimentSummary }) {
  if (status === 'failed') return null;
  return (
    <section class="card">
      <Loading>
        {status === 'queued' && (
          <>
            <b>In the queue:</b> <Sentence text={(detail ?? 'waiting').replace(/\.?$/, '.')} /> It
            will start by itself.
          </>
        )}
        {status === 'running' && `Preparing ${counted(runs, 'run')} on ${counted(agents, 'node')}…`}
        {status === 'cancelled' &&
          'It was cancelled before anything was measured. Run it again to see curves.'}
      </Loading>
    </section>
  );
}

export function ExperimentPage({ id, overview }: { id: string; overview: Overview }) {
  const { summary, result, live, missing } = useWatched(id, overview.online);
  if (missing) {
    return (
      <NotFound title="There is no such experiment">
        <p>It was deleted, or this address belongs to another orchestrator.</p>
      </NotFound>
    );
  }
  if (!summary) return <Loading>Loading the experiment…</Loading>;
  return (
    <>
      <Heading summary={summary} overview={overview} />
      <Trouble summary={summary} live={live} />
      {result?.runs.length ? (
        <Runs {...{ summary, result, live }} />
      ) : (
        <Waiting summary={summary} />
      )}
    </>
  );
}
