/** The schedules that are drawn from the seed, as one agent sees them. */
import type { Neighbourhood, RunSettings } from '../agent/settings.js';
import { drawsOf, type Draws } from '../draws.js';
import { extended } from '../extended.js';
import type { Loss } from '../network/schema.js';
import { lossChance } from '../network/loss.js';
import { pairingOf } from './pairing.js';
import type { LinkSchedule, Mask } from './types.js';

/** Each link is there with probability p. */
const upWith =
  (p: number, byNeighbour: Draws[]): Mask =>
  (out, iteration, j) => {
    const draw = byNeighbour[j];
    for (let trial = 0; trial < out.length; trial++) out[trial] = +(draw(iteration, trial) < p);
  };

/** Gilbert's chain on each arc, from its stationary law. A restored agent runs it from the start. */
function inBursts(loss: Exclude<Loss, number>, byNeighbour: Draws[], rows: number): Mask {
  const chances = [lossChance(loss, true), lossChance(loss, false)];
  const chains = byNeighbour.map(() => ({ next: 0, heard: new Uint8Array(rows) }));
  return (out, iteration, j) => {
    const [chain, draw] = [chains[j], byNeighbour[j]];
    const { heard } = chain;
    for (; chain.next <= iteration; chain.next++)
      for (let trial = 0; trial < rows; trial++)
        heard[trial] = +(
          draw(chain.next, trial) >= (chain.next ? chances[heard[trial]] : loss.rate)
        );
    out.set(heard);
  };
}

export function scheduleOf(settings: RunSettings, { index: k, neighbours }: Neighbourhood) {
  const { seed, schedule, directed, trials: rows } = settings;
  const each = (key: (l: number) => number[]) =>
    neighbours.map(({ index }) => drawsOf(seed, 'schedule', schedule!.kind, ...key(index)));
  const mutual = (mask: Mask): LinkSchedule => ({ rows, sends: mask, hears: mask });
  switch (schedule?.kind) {
    case 'gossip':
    case 'matching': {
      const pairing = pairingOf(settings);
      return mutual((out, round, j) => pairing.mark(out, round, k, neighbours[j].index));
    }
    case 'random-links': {
      const up = (key: (l: number) => number[]) => upWith(schedule.p, each(key));
      return directed
        ? { rows, sends: up((l) => [k, l]), hears: up((l) => [l, k]) }
        : mutual(up((l) => [Math.min(k, l), Math.max(k, l)]));
    }
    case 'random-agents': {
      const theirs = upWith(
        schedule.p,
        each((l) => [l]),
      );
      const own = upWith(schedule.p, [drawsOf(seed, 'schedule', schedule.kind, k)]);
      return extended(mutual(theirs), { awake: (out: Uint8Array, i: number) => own(out, i, 0) });
    }
    case 'drops': {
      const { rate, meanLength } = schedule;
      const [hears, delivers] = [each((l) => [l, k]), each((l) => [k, l])].map((draws) =>
        meanLength
          ? inBursts({ kind: 'burst', rate, meanLength }, draws, rows)
          : upWith(1 - rate, draws),
      );
      return { rows, lossy: true, hears, delivers };
    }
    default:
      return { rows: 1 };
  }
}
