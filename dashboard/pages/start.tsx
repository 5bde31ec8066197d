import { useState } from 'preact/hooks';
import type { Example, ValidationReport } from '../../core/status.js';
import { counted } from '../../core/text.js';
import { call, experimentPath, submit } from '../api/client.js';
import { pause, useAction, useLoaded } from '../api/hooks.js';
import { connectedCount, type Overview } from '../api/overview.js';
import { Editor } from '../editor/editor.js';
import { GraphCard, PredictionCard } from '../editor/preview.js';
import { yamlOf } from '../editor/source.js';
import { Loading, NotFound, Notice, Title } from '../parts/states.js';
import { addressOf, go } from '../route.js';

const TYPING_MS = 300;
const FIRST_EXAMPLE = 'live';

interface Source {
  /** Its address. */
  key: string;
  yaml: string;
}

interface DraftProps {
  overview: Overview;
  examples: Example[];
  source: Source;
}

function Draft({ overview, examples, source }: DraftProps) {
  // Edits are kept by source for as long as the tab, so looking elsewhere loses none.
  const [edits, setEdits] = useState<Record<string, string>>({});
  const storeKey = `peergrad.draft.${source.key}`;
  const text = edits[source.key] ?? sessionStorage.getItem(storeKey) ?? source.yaml;
  const edit = (edited: string) => {
    setEdits({ ...edits, [source.key]: edited });
    sessionStorage.setItem(storeKey, edited);
  };
  const checked = useLoaded(
    async (signal) => {
      await pause(TYPING_MS);
      return call<ValidationReport>('validate', { method: 'POST', body: text, signal });
    },
    [text, overview.online],
  );
  const fault = !checked.pending && checked.error?.status ? checked.error : undefined;
  const { act, busy, error } = useAction();
  const blocked = busy || Boolean(fault) || !overview.online;
  const start = () =>
    blocked ||
    act(async () => {
      go(addressOf.experiment((await submit(text)).id));
      overview.refresh();
    });
  const needed = checked.value?.graph.agents.length ?? 0;
  const nodes = connectedCount(overview.nodes);
  const isExample = examples.some(({ name }) => addressOf.example(name) === source.key);
  return (
    <>
      <div class="heading">
        <Title>New experiment</Title>
      </div>
      <div class="columns even">
        <section class="card stack">
          <div class="row">
            <label class="grow">
              Example
              <select value={source.key} onChange={({ currentTarget }) => go(currentTarget.value)}>
                {!isExample && <option value={source.key}>(an earlier experiment)</option>}
                {examples.map(({ name }) => (
                  <option value={addressOf.example(name)}>{name}</option>
                ))}
              </select>
            </label>
            {text !== source.yaml && <button onClick={() => edit(source.yaml)}>Undo edits</button>}
            <button class="primary" disabled={blocked} onClick={start} title="Ctrl+Enter">
              {busy ? 'Starting…' : 'Start'}
            </button>
          </div>
          <Notice tone="bad">{!fault && error}</Notice>
          <Editor text={text} error={fault} onInput={edit} onSubmit={start} />
          {checked.value?.warnings.map((warning) => (
            <Notice tone="warn">{warning}</Notice>
          ))}
          {needed > nodes && (
            <Notice tone="warn">
              It needs {counted(needed, 'node')} and has {nodes}, so it will wait in the queue. Use
              fewer agents, or <a href={addressOf.nodes}>add nodes</a>.
            </Notice>
          )}
        </section>
        <div class="preview" aria-busy={checked.pending}>
          {checked.value ? (
            <PredictionCard understood={checked.value} />
          ) : (
            <section class="card">
              <Loading>
                {fault ? 'Mend the experiment to see its prediction.' : 'Checking…'}
              </Loading>
            </section>
          )}
        </div>
        {checked.value && <GraphCard understood={checked.value} />}
      </div>
    </>
  );
}

export function StartPage({ overview, query }: { overview: Overview; query: URLSearchParams }) {
  const [from, name] = [query.get('from'), query.get('example') ?? FIRST_EXAMPLE];
  const { value, error } = useLoaded(
    async (signal) => {
      const examples = await call<Example[]>('examples', { signal });
      if (from) {
        const experiment = await call<object>(experimentPath(from, 'experiment'), { signal });
        return { examples, source: { key: addressOf.copy(from), yaml: yamlOf(experiment) } };
      }
      const example = examples.find((it) => it.name === name) ?? examples[0];
      return { examples, source: { key: addressOf.example(example.name), yaml: example.yaml } };
    },
    [from, name, overview.online],
  );
  if (error?.status) {
    return (
      <NotFound title="There is nothing to start from">
        <p>{error.message}</p>
      </NotFound>
    );
  }
  return value ? <Draft overview={overview} {...value} /> : <Loading>Loading examples…</Loading>;
}
