/** What an asynchronous run adds to its result. */
import type { LinkResult, RunEvent } from '../core/result.js';
import { listed } from '../core/text.js';
import type { Run } from './run.js';

const MOST_SHARES = 12;

/** New incarnations, and links that were given up and taken up again, each once for its two ends. */
export function asynchronousEventsOf(run: Run): RunEvent[] {
  const { incarnations = [], neighbourhoods, settings } = run;
  const events: Omit<RunEvent, 'iteration'>[] = [];
  const turns: { link: string; seconds: number; detail: string; isUp: boolean }[] = [];
  incarnations.forEach((own, k) => {
    const { name, neighbours } = neighbourhoods[k];
    own.forEach(({ from, seconds, spells }, n) => {
      const saved = from && Number((settings.times![from.iteration] / 1000).toPrecision(3));
      const origin = from ? `its checkpoint of ${saved} s` : 'the start';
      if (n > 0)
        events.push({
          seconds,
          kind: 'new-life',
          detail: `agent ${name} began a new life, from ${origin}`,
        });
      for (const { j, seconds, end } of spells) {
        const other = neighbours[j];
        const link = k < other.index ? `${name}–${other.name}` : `${other.name}–${name}`;
        const detail = `agent ${name} gave up its link to ${other.name}`;
        turns.push({ link, seconds, isUp: true, detail: `link ${link} is in use again` });
        if (end) turns.push({ link, seconds: end.seconds, isUp: false, detail });
      }
    });
  });
  const down = new Set<string>();
  for (const { link, seconds, detail, isUp } of turns.sort((a, b) => a.seconds - b.seconds)) {
    if (isUp ? !down.delete(link) : down.has(link) || !down.add(link)) continue;
    events.push({ seconds, kind: isUp ? 'link-up' : 'link-down', detail });
  }
  return events.map((event) => ({ ...event, iteration: run.reachedAt(event.seconds) }));
}

/** Each link counts its own messages, and the receiver knows how long they lay until they were used. */
export function trafficOnLink(
  { links, plan }: Run,
  k: number,
  j: number,
  measuredMs: number | null,
) {
  const l = plan.graph.neighbours[k][j];
  const waited = links[l]?.[plan.graph.neighbours[l].indexOf(k)]?.sinceArrivalMs;
  const ageMs: LinkResult['ageMs'] =
    measuredMs === null || waited == null ? undefined : measuredMs + waited;
  return { messages: links[k]?.[j]?.messages ?? 0, ageMs };
}

function sharesOf({ history, plan }: Run): string {
  const { made } = history;
  const all = made.reduce((a, b) => a + b);
  const percent = (count: number) => `${Number(((100 * count) / all).toPrecision(3))}%`;
  if (made.length <= MOST_SHARES)
    return listed(
      made.map((it, k) => `${percent(it)} for agent ${plan.graph.agents[k]}`),
      MOST_SHARES,
    );
  const sorted = made.toSorted((a, b) => a - b);
  return `from ${percent(sorted[0])} to ${percent(sorted.at(-1)!)}, as the iterations in agents.csv show`;
}

export function notesOnAsynchrony(run: Run): (string | false | undefined)[] {
  const { settings, plan, logs, reached } = run;
  const { name } = settings.algorithm;
  const { favoursFastAgents, accepts, on } = plan.catalogue.algorithm(name);
  const isDeclared = accepts?.asynchrony ?? accepts?.staleness ?? on;
  return [
    favoursFastAgents &&
      reached > 0 &&
      `Fast agents count for more in ${name}: for a small step it minimizes Σ p_k J_k, where p_k is agent k's share of all iterations. The shares were ${sharesOf(run)}. The MSD is still measured from the w° of equal shares.`,
    !isDeclared &&
      run.linked &&
      plan.catalogue.isPlugged('algorithm', name) &&
      `${name} does not say that it can do without common rounds. If it can, declare accepts: { asynchrony: true } in it.`,
    run.linked &&
      settings.trials > 1 &&
      'Trials travel in one message, so they shared one timing. Sweep the seed to vary that too.',
    logs.reach(settings.logLimit) &&
      'It met too many events for a record, so it cannot be replayed.',
  ];
}
