/** What decides a run under `neighbourTimeoutMs`, beside its seed. Plain JSON, and a part of its record. */
import { z } from 'zod';

const count = z.int().min(0);

/** One end of a link, from when both ends agree on it until this one gives it up. */
export const spellSchema = z.object({
  /** The neighbour's place, and which of its lives is at the other end. */
  j: count,
  life: count,
  first: count,
  seconds: z.number(),
  /** A round before `first` stands for none. Unset if the life ended first. */
  end: z.object({ lastSent: z.int(), lastUsed: z.int(), seconds: z.number() }).optional(),
});

/** An agent from one start of its node to the next. */
const life = z.object({
  /** The checkpoint that it began with, if any: the life that saved it, and when. */
  from: z.object({ life: count, iteration: count }).optional(),
  seconds: z.number(),
  /** The furthest iteration that it is known to have come to. */
  reached: count,
  spells: z.array(spellSchema),
});

const coverage = z.object({
  seconds: z.number(),
  /** By agent: the life that is measured, or −1. Unset where they are those of the sample before. */
  lives: z.array(z.int().min(-1)).optional(),
});

export const absenceSchema = z.object({
  /** By agent, in order. */
  lives: z.array(z.array(life).min(1)),
  samples: z.array(coverage),
});

export type Spell = z.output<typeof spellSchema>;
export type Life = z.output<typeof life>;
export type Coverage = z.output<typeof coverage>;
export type AbsenceRecord = z.output<typeof absenceSchema>;
