/**
 * The incarnations of a run that is asynchronous or has `neighbourTimeoutMs`. It is plain JSON and a part of the run's
 * record, which calls an incarnation a `life` and a link's interval a `spell`.
 */
import { z } from 'zod';

const count = z.int().min(0);

/** One end of a link, from when both ends agree on it until this one gives it up. It counts sequence numbers. */
export const linkIntervalSchema = z.object({
  /** The neighbour's place, and which of its incarnations is at the other end. */
  j: count,
  life: count,
  first: count,
  seconds: z.number(),
  /** A number before `first` stands for none. Unset if the incarnation ended first. */
  end: z.object({ lastSent: z.int(), lastUsed: z.int(), seconds: z.number() }).optional(),
});

/** An agent from one start of its node to the next. */
const incarnation = z.object({
  /** The checkpoint that it began with, if any: the incarnation that saved it, and at which of the run's `samples`. */
  from: z.object({ life: count, iteration: count }).optional(),
  seconds: z.number(),
  /** The furthest iteration that it is known to have come to. */
  reached: count,
  spells: z.array(linkIntervalSchema),
});

const coverage = z.object({
  seconds: z.number(),
  /** This names each agent's measured incarnation, or is −1. It is unset if the sample before had the same. */
  lives: z.array(z.int().min(-1)).optional(),
});

/** An asynchronous agent's also says after how many events it was taken, and when. */
const snapshot = z.object({
  life: count,
  iteration: count,
  position: count.optional(),
  seconds: z.number().optional(),
});

export const absenceSchema = z.object({
  /** By agent, in order. */
  lives: z.array(z.array(incarnation).min(1)),
  samples: z.array(coverage),
  /** On a live stream, by agent: the last iterate that it reported, which may lie beyond the samples. */
  latest: z.array(snapshot.nullable()).optional(),
  /** An asynchronous run ended with those, since all its inputs had. */
  inputsEnded: z.literal(true).optional(),
});

export type LinkInterval = z.output<typeof linkIntervalSchema>;
export type Incarnation = z.output<typeof incarnation>;
export type AbsenceRecord = z.output<typeof absenceSchema>;
