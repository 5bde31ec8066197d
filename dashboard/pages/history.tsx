import { useEffect, useState } from 'preact/hooks';
import type { ExperimentSummary } from '../../core/status.js';
import { counted } from '../../core/text.js';
import { shorten } from '../../report/format.js';
import { experimentPath, hasEnded, request, withKey } from '../api/client.js';
import { useAction } from '../api/hooks.js';
import { connectedCount, type Overview } from '../api/overview.js';
import { Confirmed } from '../parts/controls.js';
import { Blank, dateOf, HowToAddNodes, Notice, percent, State, Title } from '../parts/states.js';
import { addressOf, go } from '../route.js';

const PAGE = 100;

/** The list as it was left, for whoever comes back to it. */
const left = { wanted: [] as string[], most: PAGE };

function Welcome({ nodes }: { nodes: number }) {
  return (
    <Blank title="Watch a network learn">
      <p>
        No experiment has run here yet.{' '}
        {nodes > 0 &&
          `With ${counted(nodes, 'node')} connected, start one from an example, then slow or cut its links as it runs.`}
        {nodes === 0 && 'No node is connected. You can simulate an example right away.'}
      </p>
      {nodes === 0 && <HowToAddNodes />}
      <a class="button primary" href={addressOf.start}>
        Start an experiment
      </a>
    </Blank>
  );
}

interface RowProps {
  summary: ExperimentSummary;
  ticked: boolean;
  onTick: () => void;
}

function Row({ summary, ticked, onTick }: RowProps) {
  const { id, name, status, agents, runs, createdAt } = summary;
  const detail = withKey(summary);
  return (
    <tr>
      <td class="tick">
        <input
          type="checkbox"
          aria-label={`Select ${shorten(name, 60)}, ${id}`}
          disabled={!hasEnded(summary)}
          checked={ticked}
          onChange={onTick}
        />
      </td>
      <th scope="row">
        <a href={addressOf.experiment(id)}>{shorten(name, 80)}</a>
        <small>{detail ? shorten(detail.replaceAll('`', ''), 160) : id}</small>
      </th>
      <td class="state">
        <State summary={summary} /> {status === 'running' && percent(summary)}
      </td>
      <td class="number wide">{agents}</td>
      <td class="number wide">{runs}</td>
      <td class="number wide nowrap">{dateOf(createdAt)}</td>
    </tr>
  );
}

export function HistoryPage({ overview: { experiments, nodes, refresh } }: { overview: Overview }) {
  const [wanted, setWanted] = useState(left.wanted);
  const [most, setMost] = useState(left.most);
  useEffect(() => void Object.assign(left, { wanted, most }), [wanted, most]);
  const { act, busy, error } = useAction();
  if (experiments.length === 0) return <Welcome nodes={connectedCount(nodes)} />;
  const chosen = wanted.flatMap((id) => experiments.find((it) => it.id === id) ?? []);
  const ticked = chosen.map(({ id }) => id);
  const tick = (id: string) =>
    setWanted((ids) => (ids.includes(id) ? ids.filter((it) => it !== id) : [...ids, id]));
  const remove = async () => {
    for (const id of ticked) await request(experimentPath(id), { method: 'DELETE' });
    refresh();
  };
  return (
    <>
      <div class="heading pinned">
        <Title>Experiments</Title>
        <div class="row aside">
          {ticked.length < 2 && <span class="muted wide">Tick two or more to compare them.</span>}
          {ticked.length > 0 && (
            <button onClick={() => setWanted([])}>Untick {ticked.length}</button>
          )}
          <button disabled={ticked.length < 2} onClick={() => go(addressOf.compare(ticked))}>
            Compare
          </button>
          <Confirmed
            verb="Delete"
            question={`Delete ${counted(ticked.length, 'experiment')} with the results? This cannot be undone.`}
            disabled={busy || ticked.length === 0}
            onConfirm={() => act(remove)}
          >
            <ul>
              {chosen.map(({ id, name, createdAt }) => (
                <li key={id}>
                  {shorten(name, 80)}{' '}
                  <small class="muted">
                    {id}, {dateOf(createdAt)}
                  </small>
                </li>
              ))}
            </ul>
          </Confirmed>
          <a class="button primary" href={addressOf.start}>
            New experiment
          </a>
        </div>
      </div>
      <Notice tone="bad">{error}</Notice>
      <section class="card stack">
        <table class="listing">
          <thead>
            <tr>
              <th aria-label="Selected" />
              <th>Name</th>
              <th>State</th>
              <th class="number wide">Agents</th>
              <th class="number wide">Runs</th>
              <th class="number wide">Submitted</th>
            </tr>
          </thead>
          <tbody>
            {experiments.slice(0, most).map((it) => (
              <Row
                key={it.id}
                summary={it}
                ticked={ticked.includes(it.id)}
                onTick={() => tick(it.id)}
              />
            ))}
          </tbody>
        </table>
        {experiments.length > most && (
          <button onClick={() => setMost(most + PAGE)}>Show older</button>
        )}
      </section>
    </>
  );
}
