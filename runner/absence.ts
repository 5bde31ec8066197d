/** What the lives of a run under `neighbourTimeoutMs` add to its result and its record. */
import type { AbsenceRecord, Life, Spell } from '../core/absence/types.js';
import type { LinkUse } from '../core/agent/links.js';
import { lastIteration } from '../core/agent/settings.js';
import { disconnection } from '../core/graph/simple.js';
import { COUNTER } from '../core/measurement/measurement.js';
import type { Absence, RunEvent } from '../core/result.js';
import type { Run } from './run.js';

export function absenceRecordOf({ lives, history }: Run): AbsenceRecord {
  const samples = [...history.samples, ...(history.blownUp ? [history.blownUp] : [])];
  return structuredClone({
    lives: lives!,
    samples: samples.map(({ counters, lives }, i) => ({
      seconds: counters[COUNTER.seconds],
      lives: String(lives) === String(samples[i - 1]?.lives) ? undefined : lives,
    })),
  });
}

/** Each stretch of samples that leave an agent out, in the order in which they begin. */
export function absencesOf({ history, settings, neighbourhoods }: Run): Absence[] {
  const absences: Absence[] = [];
  const open: (Absence | undefined)[] = [];
  history.samples.forEach(({ lives }, i) => {
    const iteration = settings.samples[i];
    lives!.forEach((life, k) => {
      if (life >= 0) open[k] = undefined;
      else if (open[k]) open[k].to = iteration;
      else
        absences.push(
          (open[k] = { agent: neighbourhoods[k].name, from: iteration, to: iteration }),
        );
    });
  });
  return absences;
}

/** The rounds in which a spell sent, or was heard, as the first and the one after the last. */
function roundsOf({ reached }: Life, { first, end }: Spell, last: 'lastSent' | 'lastUsed') {
  return [first, Math.max(first, end ? end[last] + 1 : reached)];
}

/** The messages of all rounds before each of the `iterations`, which ascend. Those of killed lives count too. */
export function messagesBefore(lives: Life[][], iterations: number[]): number[] {
  const spans = lives
    .flat()
    .flatMap((life) => life.spells.map((it) => roundsOf(life, it, 'lastSent')));
  const turns = spans
    .flatMap(([from, until]) => [
      [from, 1],
      [until, -1],
    ])
    .sort(([a], [b]) => a - b);
  let [i, sending, offset] = [0, 0, 0];
  return iterations.map((iteration) => {
    for (; turns[i]?.[0] < iteration; i++) {
      sending += turns[i][1];
      offset += turns[i][0] * turns[i][1];
    }
    return sending * iteration - offset;
  });
}

/** By agent and neighbour, up to the run's last sample. */
export function linkUseOf({ lives, neighbourhoods, reached }: Run): LinkUse[][] {
  return neighbourhoods.map(({ neighbours }, k) => {
    const uses = neighbours.map(() => ({ sent: 0, heard: 0 }));
    for (const life of lives![k]) {
      for (const spell of life.spells) {
        const [sent, heard] = (['lastSent', 'lastUsed'] as const).map((last) => {
          const [from, until] = roundsOf(life, spell, last);
          return Math.max(0, Math.min(until, reached) - from);
        });
        uses[spell.j].sent += sent;
        uses[spell.j].heard += heard;
      }
    }
    // Two agents that come back together repeat rounds.
    return uses.map(({ sent, heard }) => ({ sent, heard: heard && Math.min(1, heard / reached) }));
  });
}

/** New lives, and links that were given up and taken up again. The two ends of a link share an event. */
export function lifeEventsOf({ lives, neighbourhoods, settings }: Run): RunEvent[] {
  const events = new Map<string, RunEvent>();
  const last = lastIteration(settings);
  const add = (key: unknown[], event: RunEvent) => {
    const earlier = events.get(String(key));
    if (!earlier || event.seconds < earlier.seconds) events.set(String(key), event);
  };
  lives!.forEach((own, k) => {
    const { name, neighbours } = neighbourhoods[k];
    own.forEach(({ from, seconds, spells }, n) => {
      const iteration = from?.iteration ?? 0;
      const origin = from ? `its checkpoint of iteration ${iteration}` : 'the start';
      const detail = `agent ${name} began a new life, from ${origin}`;
      if (n > 0)
        add([k, n], {
          seconds,
          iteration: spells[0]?.first ?? iteration,
          kind: 'new-life',
          detail,
        });
      spells.forEach(({ j, life, first, seconds, end }, place) => {
        const other = neighbours[j];
        const ends = k < other.index ? [k, n, other.index, life] : [other.index, life, k, n];
        const link = k < other.index ? `${name}–${other.name}` : `${other.name}–${name}`;
        if ((n > 0 || place >= neighbours.length) && first < last)
          add([...ends, first, 'up'], {
            ...{ seconds, iteration: first, kind: 'link-up' },
            detail: `link ${link} is in use again`,
          });
        if (end && end.lastUsed + 1 < last)
          add([...ends, first, 'down'], {
            ...{ seconds: end.seconds, iteration: end.lastUsed + 1, kind: 'link-down' },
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
  return lives?.some((life) => life >= 0) ? byAgent.filter((_, k) => lives[k] >= 0) : byAgent;
}

/** Why the links of the last round do not connect all agents, if they do not. */
export function finalSplitOf({ lives, neighbourhoods, settings, plan }: Run): string | undefined {
  const last = lastIteration(settings);
  const ends = lives!.flatMap((own, k) =>
    own
      .flatMap((life) =>
        life.spells.filter((spell) => {
          const [from, until] = roundsOf(life, spell, 'lastUsed');
          return from < last && until >= last;
        }),
      )
      .flatMap(({ j }) => [k, neighbourhoods[k].neighbours[j].index]),
  );
  return disconnection({ agents: plan.graph.agents, ends });
}

/** Whether all links were in use throughout, so that timing had no part in it. */
export const isUndisturbed = ({ lives, settings }: Run) =>
  lives!.every(
    (own) =>
      own.length === 1 &&
      own[0].spells.every(({ end }) => !end || end.lastUsed + 1 >= lastIteration(settings)),
  );

export const absentTooLong = (agent: string, timeoutMs: number) =>
  `agent ${agent} has had no link for longer than network.stallTimeoutMs, ${timeoutMs} ms`;
