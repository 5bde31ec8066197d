/** Editing one experiment, beside its prediction and its graph, and starting it. */
import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { LIMITS } from '../../core/limits.js';
import type { SubmittedSource } from '../../core/status.js';
import { counted } from '../../core/text.js';
import { pause, useAction, useLoaded } from '../api/hooks.js';
import { connectedCount, type Overview } from '../api/overview.js';
import { submit, validate, type Engine } from '../api/sources.js';
import { Loading, Notice } from '../parts/states.js';
import { addressOf, go } from '../route.js';
import { allDrafts, dropDraft, keepDraft } from './drafts.js';
import { Editor } from './editor.js';
import { faultIn, findingsIn } from './findings.js';
import { GraphCard, PredictionCard } from './preview.js';
import type { Schema } from './schema.js';
import { Uploads } from './uploads.js';

const TYPING_MS = 300;

/** What a draft begins from. */
export interface Original extends SubmittedSource {
  address: string;
  title: string;
}

interface Props {
  overview: Overview;
  schema: Schema;
  original: Original;
  /** Beside the buttons that start it. */
  children: ComponentChildren;
}

const differ = (a: SubmittedSource, b: SubmittedSource) =>
  a.text !== b.text ||
  a.files.length !== b.files.length ||
  a.files.some(({ base64 }, i) => base64 !== b.files[i].base64);

function useDraft({ address, title, text, files }: Original) {
  const original = { text, files };
  const [draft, setDraft] = useState(allDrafts().get(address));
  const { undone = [] } = draft ?? {};
  const source = draft ? { text: draft.text, files: draft.files } : original;
  const edited = differ(source, original);
  const keep = (shown: SubmittedSource, undone: SubmittedSource[]) => {
    keepDraft(address, { title, ...shown, undone: undone.filter((it) => differ(it, shown)) });
    setDraft(allDrafts().get(address));
  };
  return {
    ...source,
    edit: (more: Partial<SubmittedSource>) => keep({ ...source, ...more }, undone),
    undo: edited && (() => keep(original, [source, ...undone])),
    restore:
      undone[0] && (() => keep(undone[0], [...undone.slice(1), ...(edited ? [source] : [])])),
    /** Once an experiment has the text that is shown. */
    close: () => (undone.length > 0 ? keep(original, undone) : dropDraft(address)),
  };
}

function Shortage({ needed, nodes }: { needed: number; nodes: number }) {
  if (needed > LIMITS.nodes)
    return <p class="muted">Past {LIMITS.nodes} agents, it can only be simulated.</p>;
  return (
    <Notice tone="warn">
      {needed > nodes && (
        <>
          It needs {counted(needed, 'node')} and has {nodes}, so Start would wait in the queue.
          Simulate it, use fewer agents, or <a href={addressOf.nodes}>add nodes</a>.
        </>
      )}
    </Notice>
  );
}

export function Workbench({ overview, schema, original, children }: Props) {
  const { text, files, edit, undo, restore, close } = useDraft(original);
  const blank = text.trim() === '';
  const { value, error, pending } = useLoaded(
    async (signal) => {
      await pause(TYPING_MS);
      return blank ? undefined : validate({ text, files }, signal);
    },
    [text, files, overview.online],
  );
  const fault = !pending && error?.status ? error : undefined;
  const findings = useMemo(
    () => (fault ? [faultIn(text, fault)] : value && !pending ? findingsIn(text, value) : []),
    [fault, value, pending],
  );
  const starting = useAction([text, files]);
  const [needed, nodes] = [value?.agents ?? 0, connectedCount(overview.nodes)];
  const barred = (engine: Engine) =>
    Boolean(blank || fault || !overview.online) || (engine === 'network' && needed > LIMITS.nodes);
  const start = (engine: Engine) =>
    barred(engine) ||
    starting.act(async () => {
      const { id } = await submit({ text, files }, engine);
      close();
      go(addressOf.experiment(id));
      overview.refresh();
    });
  const button = (name: string, engine: Engine, title: string) => (
    <button
      class={(engine === 'simulator') === (nodes === 0 || needed > nodes) ? 'primary' : ''}
      {...{ title, disabled: barred(engine), 'aria-disabled': starting.busy }}
      onClick={() => start(engine)}
    >
      {name}
    </button>
  );
  return (
    <div class="columns even">
      <section class="card stack">
        <div class="row">
          {children}
          {button('Simulate', 'simulator', 'With no nodes, in virtual time (Ctrl+Shift+Enter)')}
          {button('Start', 'network', 'On real nodes (Ctrl+Enter)')}
        </div>
        <Notice tone="bad">{!fault && starting.error}</Notice>
        <Editor {...{ text, schema, findings }} onInput={(text) => edit({ text })} onSubmit={start}>
          {undo && <button onClick={undo}>Undo edits</button>}
          {restore && <button onClick={restore}>Restore edits</button>}
          <Uploads files={files} onChange={(files) => edit({ files })} />
        </Editor>
        <Shortage {...{ needed, nodes }} />
      </section>
      <div class="preview" aria-busy={pending}>
        {value ? (
          <PredictionCard understood={value} />
        ) : (
          <section class="card">
            <Loading>
              {blank || fault
                ? `${blank ? 'Write an' : 'Mend the'} experiment to see its prediction.`
                : 'Checking…'}
            </Loading>
          </section>
        )}
      </div>
      {value && <GraphCard understood={value} />}
    </div>
  );
}
