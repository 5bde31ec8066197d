/** The controls that slow, cut and heal what is selected. */
import { useState } from 'preact/hooks';
import { LIMITS } from '../../core/limits.js';
import type { Disturbance } from '../../core/network/schema.js';
import { isOn } from '../../core/network/timeline.js';
import type { Live } from '../../core/status.js';
import { call, experimentPath } from '../api/client.js';
import { useAction } from '../api/hooks.js';
import { Notice } from '../parts/states.js';
import { keyOf, linkOf, type NetworkElement } from './scene.js';

let last: Promise<unknown> = Promise.resolve();

/** In the order of the clicks. */
function disturb(id: string, body: Disturbance): Promise<unknown> {
  const done = last.then(() => call(experimentPath(id, 'disturbances'), { method: 'POST', body }));
  last = done.catch(() => {});
  return done;
}

export function Disturb({
  id,
  live,
  selected,
}: {
  id: string;
  live: Live;
  selected?: NetworkElement;
}) {
  const [ms, setMs] = useState('200');
  const { run, error } = useAction([ms, selected && keyOf(selected)]);
  const send = (it: Disturbance) => run(() => disturb(id, it));
  const button = (text: string, disturbance: Disturbance, look?: string) => (
    <button key={text} type="button" class={look} onClick={() => send(disturbance)}>
      {text}
    </button>
  );
  const [agent, link] = typeof selected === 'string' ? [selected] : [undefined, selected];
  const partitioned =
    link &&
    linkOf(live, link)?.state === 'cut' &&
    !live.network.links.some((it) => it.cut && isOn(link)(it));
  const submit = (event: Event) => {
    event.preventDefault();
    if (agent !== undefined) send({ action: 'straggle', agent, ms: Number(ms) });
    else if (link) send({ action: 'slow', link, ms: Number(ms) });
  };
  return (
    <form class="row" onSubmit={submit}>
      {selected === undefined ? (
        <span class="muted">Click a link or an agent to disturb it.</span>
      ) : (
        <>
          <label>
            <input
              type="number"
              required
              min="0"
              max={LIMITS.delayMs}
              step="any"
              aria-label={link ? 'Milliseconds of delay' : 'Milliseconds for each iteration'}
              value={ms}
              onInput={({ currentTarget }) => setMs(currentTarget.value)}
            />
            ms
          </label>
          <button>{link ? 'Slow' : 'Straggle'}</button>
        </>
      )}
      {agent !== undefined && button('Recover', { action: 'recover', agent })}
      {link && button('Cut', { action: 'cut', link }, 'danger')}
      {link && button('Heal', { action: 'heal', link })}
      {button('Heal all', { action: 'heal-all' }, 'aside')}
      <Notice tone="warn">
        {partitioned && 'A scheduled partition cuts it, and ends by itself.'}
      </Notice>
      <Notice tone="bad">{error}</Notice>
    </form>
  );
}
