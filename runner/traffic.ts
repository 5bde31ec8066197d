import { roundOf, type RunSettings } from '../core/agent/settings.js';
import type { Incarnation, LinkInterval } from '../core/delivery/absence-record.js';
import { ActiveArcs } from '../core/delivery/active-arcs.js';
import type { LinkUse } from '../core/network/link.js';
import { COUNTER } from '../core/measurement/measurement.js';
import { scheduleOf } from '../core/schedule/random.js';
import type { Run } from './run.js';

/** The sequence number of the first message that is not of an iteration before this one. */
export const sequenceAt = (settings: RunSettings, iteration: number) =>
  roundOf(settings, iteration) * settings.exchanges;

/** The sequence numbers that an interval sent, or used, as the first and the one after the last. */
export function spanOf(
  settings: RunSettings,
  { reached }: Incarnation,
  { first, end }: LinkInterval,
  last: 'lastSent' | 'lastUsed',
): [number, number] {
  return [first, Math.max(first, end ? end[last] + 1 : sequenceAt(settings, reached))];
}

/**
 * For each of agent k's links: its messages before each of the `bounds`, which ascend. They are those of
 * all incarnations, and a mean over trials.
 */
function messagesOf(
  run: Run,
  k: number,
  last: 'lastSent' | 'lastUsed',
  bounds: number[],
): number[][] {
  const { settings, neighbourhoods, incarnations } = run;
  const { exchanges } = settings;
  const { neighbours, phases } = neighbourhoods[k];
  const arcs = new ActiveArcs(scheduleOf(settings, neighbourhoods[k]), phases!, neighbours.length);
  const changing = arcs.rows > 1 || settings.schedule !== undefined || phases!.length > 1;
  /** An interval of a link begins or ends at each of these. */
  const turns = incarnations![k]
    .flatMap((own) =>
      own.spells.flatMap((it) =>
        spanOf(settings, own, it, last).map((at, i) => ({ at, j: it.j, by: i ? -1 : 1 })),
      ),
    )
    .sort((a, b) => b.at - a.at);
  const covering = neighbours.map(() => 0);
  const rows = neighbours.map(() => 0);
  let at = 0;
  return bounds.map((bound) => {
    while (at < bound) {
      while (turns.length > 0 && turns.at(-1)!.at <= at) {
        const { j, by } = turns.pop()!;
        covering[j] += by;
      }
      const round = Math.floor(at / exchanges);
      const until = Math.min(
        bound,
        turns.at(-1)?.at ?? bound,
        changing ? (round + 1) * exchanges : bound,
      );
      arcs.moveTo(round);
      covering.forEach((count, j) => {
        for (let row = 0; row < arcs.rows; row++)
          if (last === 'lastSent' ? arcs.sends(j, row) : arcs.heard(round, j, row))
            rows[j] += count * (until - at);
      });
      at = until;
    }
    return rows.map((it) => it / arcs.rows);
  });
}

/**
 * The messages before each sample under a timeout. Samples leave agents out, and a new incarnation counts
 * anew, so the intervals say what could be sent. An algorithm may send less, and is taken to keep to the
 * `share` that it had at the last sample of all first incarnations.
 */
function messagesSent(run: Run) {
  const { settings, incarnations } = run;
  const samples = run.history.withBlownUp;
  const bounds = samples.map((_, i) => sequenceAt(settings, settings.samples[i]));
  const possible = bounds.map(() => 0);
  for (const k of incarnations!.keys())
    messagesOf(run, k, 'lastSent', bounds).forEach((byLink, i) =>
      byLink.forEach((it) => (possible[i] += it)),
    );
  let [share, sent] = [1, 0];
  const messages = samples.map(({ lives, counters }, i) => {
    const counted = counters[COUNTER.messages];
    const isWhole = lives!.every((it) => it === 0);
    if (isWhole && counted > 0) share = counted / possible[i];
    return (sent = Math.max(sent, isWhole ? counted : share * possible[i]));
  });
  return { messages, share };
}

/** Gives each link's use under a timeout, by agent and neighbour, up to the run's last sample. */
export function linkUseOf(run: Run): LinkUse[][] {
  const { settings, neighbourhoods, reached, incarnations, links } = run;
  const { share } = messagesSent(run);
  return neighbourhoods.map((_, k) => {
    const [[sent], [heard]] = (['lastSent', 'lastUsed'] as const).map((last) =>
      messagesOf(run, k, last, [sequenceAt(settings, reached)]),
    );
    const counted = run.finals && incarnations![k].length === 1 ? links[k] : undefined;
    return sent.map((messages, j) => ({
      sent: counted?.[j]?.use?.sent ?? (share * messages) / settings.exchanges,
      // Two agents that come back together repeat rounds.
      heard: heard[j] && Math.min(1, heard[j] / settings.exchanges / reached),
    }));
  });
}

/** The counts of messages and bytes: at each sample, and last where the run blew up, if it did. */
export function trafficOf(run: Run) {
  const { hasIntervals } = run;
  const column = (name: keyof typeof COUNTER) =>
    run.history.withBlownUp.map((it) => it.counters[COUNTER[name]]);
  const counted = column('messages');
  const messages = hasIntervals ? messagesSent(run).messages : counted;
  const some = counted.findLastIndex((it) => it > 0);
  const inAll = (bytes: number[]) =>
    hasIntervals
      ? messages.map((it) => Math.round(it * (bytes[some] / counted[some] || 0)))
      : bytes;
  // Under a random schedule they are means over trials.
  const [bytes, wireBytes] = [column('bytes'), column('wireBytes')].map(inAll);
  return { messages: messages.map(Math.round), bytes: bytes.map(Math.round), wireBytes };
}
