/** What the incarnations of a run under `neighbourTimeoutMs` add to its result and its record. */
import type { AbsenceRecord } from '../core/delivery/absence-record.js';
import { lastIteration } from '../core/agent/settings.js';
import { disconnection } from '../core/graph/simple.js';
import { COUNTER } from '../core/measurement/measurement.js';
import type { Absence, RunEvent } from '../core/result.js';
import type { Run } from './run.js';
import { sequenceAt, spanOf } from './traffic.js';

export function absenceRecordOf(run: Run, executed?: boolean): AbsenceRecord {
  const { incarnations, history, latest, settings, endedBy } = run;
  // A replay makes the last sample of the snapshots again.
  const samples = history.withBlownUp.slice(0, endedBy === 'snapshots' ? -1 : undefined);
  const placeOf = ({ incarnation, iteration, position, measurement }: Run['latest'][0]) => ({
    life: incarnation!,
    iteration,
    ...(settings.times && { position, seconds: measurement.values[COUNTER.seconds] }),
  });
  return structuredClone({
    lives: incarnations!,
    samples: samples.map(({ counters, lives }, i) => ({
      seconds: counters[COUNTER.seconds],
      lives: String(lives) === String(samples[i - 1]?.lives) ? undefined : lives,
    })),
    latest: latest.length > 0 ? Array.from(latest, (it) => (it ? placeOf(it) : null)) : undefined,
    inputsEnded: (executed && endedBy === 'snapshots') || undefined,
  });
}

/** Each stretch of samples that leave an agent out, in the order in which they begin. */
export function absencesOf({ history, settings, neighbourhoods }: Run): Absence[] {
  const absences: Absence[] = [];
  const open: (Absence | undefined)[] = [];
  history.samples.forEach(({ lives }, i) => {
    const iteration = settings.samples[i];
    lives!.forEach((incarnation, k) => {
      if (incarnation >= 0) open[k] = undefined;
      else if (open[k]) open[k].to = iteration;
      else
        absences.push(
          (open[k] = { agent: neighbourhoods[k].name, from: iteration, to: iteration }),
        );
    });
  });
  return absences;
}

/** New incarnations, and links that were given up and taken up again. The two ends of a link share an event. */
export function absenceEventsOf({ incarnations, neighbourhoods, settings }: Run): RunEvent[] {
  const events = new Map<string, RunEvent>();
  const last = sequenceAt(settings, lastIteration(settings));
  const iterationOf = (sequence: number) =>
    Math.floor(sequence / settings.exchanges) * settings.roundLength;
  const add = (key: unknown[], event: RunEvent) => {
    const earlier = events.get(String(key));
    if (!earlier || event.seconds < earlier.seconds) events.set(String(key), event);
  };
  incarnations!.forEach((own, k) => {
    const { name, neighbours } = neighbourhoods[k];
    own.forEach(({ from, seconds, spells }, n) => {
      const iteration = from?.iteration ?? 0;
      const origin = from ? `its checkpoint of iteration ${iteration}` : 'the start';
      const detail = `agent ${name} began a new life, from ${origin}`;
      if (n > 0)
        add([k, n], {
          seconds,
          iteration: spells[0] ? iterationOf(spells[0].first) : iteration,
          kind: 'new-life',
          detail,
        });
      spells.forEach(({ j, life, first, seconds, end }, place) => {
        const other = neighbours[j];
        const ends = k < other.index ? [k, n, other.index, life] : [other.index, life, k, n];
        const link = k < other.index ? `${name}–${other.name}` : `${other.name}–${name}`;
        if ((n > 0 || place >= neighbours.length) && first < last)
          add([...ends, first, 'up'], {
            seconds,
            iteration: iterationOf(first),
            kind: 'link-up',
            detail: `link ${link} is in use again`,
          });
        if (end && end.lastUsed + 1 < last)
          add([...ends, first, 'down'], {
            seconds: end.seconds,
            iteration: iterationOf(end.lastUsed + 1),
            kind: 'link-down',
            detail: `agent ${name} gave up its link to ${other.name}`,
          });
      });
    });
  });
  return [...events.values()];
}

/** Those of the agents that the last sample covers: an absent one's iterate may be far behind. */
export function ofThosePresent<T>({ history }: Run, byAgent: T[]): T[] {
  const lives = history.samples.at(-1)?.lives;
  return lives?.some((it) => it >= 0) ? byAgent.filter((_, k) => lives[k] >= 0) : byAgent;
}

/** Why the links of the last round do not connect the agents that still had rows, if they do not. */
export function finalSplitOf({
  incarnations,
  neighbourhoods,
  settings,
  latest,
}: Run): string | undefined {
  const last = sequenceAt(settings, lastIteration(settings));
  if (last === 0) return undefined;
  const staying = neighbourhoods.filter(
    (_, k) => (latest[k]?.iteration ?? Infinity) >= lastIteration(settings),
  );
  const places = new Map(staying.map(({ index }, place) => [index, place]));
  const ends = staying.flatMap(({ index, neighbours }, place) =>
    incarnations![index]
      .flatMap((incarnation) =>
        incarnation.spells.filter((interval) => {
          const [from, until] = spanOf(settings, incarnation, interval, 'lastUsed');
          return from < last && until >= last;
        }),
      )
      .flatMap(({ j }) => [place, places.get(neighbours[j].index) ?? place]),
  );
  return disconnection({ agents: staying.map(({ name }) => name), ends });
}

/** Whether all links were in use throughout, so that timing had no part in it. */
export const isUndisturbed = ({ incarnations, settings }: Run) =>
  incarnations!.every(
    (own) =>
      own.length === 1 &&
      own[0].spells.every(
        ({ end }) => !end || end.lastUsed + 1 >= sequenceAt(settings, lastIteration(settings)),
      ),
  );

export const absentTooLong = (agent: string, timeoutMs: number) =>
  `agent ${agent} has had no link for longer than network.stallTimeoutMs, ${timeoutMs} ms`;
