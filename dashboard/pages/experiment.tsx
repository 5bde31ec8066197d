import { useState } from 'preact/hooks';
import type { Result } from '../../core/result.js';
import type { ExperimentSummary, Live } from '../../core/status.js';
import { counted, plain } from '../../core/text.js';
import { curvesTable, targetTable } from '../../report/curve-tables.js';
import { shorten } from '../../report/format.js';
import { runName } from '../../report/names.js';
import { pacesTable } from '../../report/paces.js';
import { describeExperiment, describeGraph } from '../../report/remarks.js';
import { remarksOn, noPredictionRemarks } from '../../report/remarks.js';
import { growthTable, modelTable, runsFootnote, runsTable } from '../../report/result-tables.js';
import { isTimed } from '../../report/x-axes.js';
import { hasEnded, withKey } from '../api/client.js';
import type { Overview } from '../api/overview.js';
import { useWatched } from '../api/watch.js';
import { NetworkPanel } from '../network/panel.js';
import { faultsOf } from '../network/scene.js';
import { Downloads } from '../parts/downloads.js';
import { Loading, NotFound, Notice, Sentence } from '../parts/states.js';
import { RemarksView, TableView } from '../parts/tables.js';
import { PlotPanel } from '../plots/panel.js';
import { addressOf } from '../route.js';
import { Heading } from './experiment-heading.js';

/** What holds it up or ended it, and what to do about that. */
function Trouble({ summary, live }: { summary: ExperimentSummary; live?: Live }) {
  const { id, status, warnings } = summary;
  const detail = withKey(summary);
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
  online,
}: {
  summary: ExperimentSummary;
  result: Result;
  live?: Live;
  online: boolean;
}) {
  const { id } = summary;
  const [chosen, choose] = useState<number>();
  const { runs } = result;
  const index = Math.min(chosen ?? (hasEnded(summary) ? 0 : Infinity), runs.length - 1);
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
          <PlotPanel
            runs={runs}
            featured={run}
            timed={isTimed(result)}
            virtual={result.engine === 'simulator'}
            growth={result.growth}
          />
        </section>
      </div>
      <section class="card stack details" aria-label="Results">
        <TableView table={runsTable(result)} />
        <p class="muted">
          {describeExperiment(result)}; {describeGraph(result)}. {runsFootnote(result)}
        </p>
        <TableView table={targetTable(result)} />
        <TableView table={curvesTable(result)} />
        <TableView table={pacesTable(result)} />
        <TableView table={growthTable(result)} />
        <TableView table={modelTable(result)} />
        {[...remarksOn(result), noPredictionRemarks(runs)].map((remarks) => (
          <RemarksView key={remarks.title} {...remarks} />
        ))}
        {hasEnded(summary) && <Downloads {...{ summary, online }} />}
      </section>
    </>
  );
}

function Waiting({ summary }: { summary: ExperimentSummary }) {
  const { status, engine, detail, agents, runs } = summary;
  const host = counted(agents, engine === 'network' ? 'node' : 'simulated agent');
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
        {status === 'running' && `Preparing ${counted(runs, 'run')} on ${host}…`}
        {status === 'cancelled' &&
          'It was cancelled before anything was measured. Run it again to see curves.'}
      </Loading>
    </section>
  );
}

export function ExperimentPage({ id, overview }: { id: string; overview: Overview }) {
  const { summary, result, live, missing } = useWatched(id, overview);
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
        <Runs {...{ summary, result, live }} online={overview.online} />
      ) : (
        <Waiting summary={summary} />
      )}
    </>
  );
}
