import { z } from 'zod';
import { filePath, milliseconds, name } from '../schema/fields.js';

/** Laws that draw each message's one-way delay. */
const generatedDelays = [
  z.strictObject({ kind: z.literal('constant'), ms: milliseconds }),
  z
    .strictObject({ kind: z.literal('uniform'), minMs: milliseconds, maxMs: milliseconds })
    .refine((law) => law.minMs <= law.maxMs, { path: ['maxMs'], error: 'is under minMs' }),
  z.strictObject({ kind: z.literal('normal'), meanMs: milliseconds, stdMs: milliseconds }),
  z.strictObject({ kind: z.literal('exponential'), meanMs: milliseconds }),
  z.strictObject({
    kind: z.literal('lognormal'),
    medianMs: milliseconds,
    sigma: z.number().min(0).max(5),
  }),
  z.strictObject({ kind: z.literal('pareto'), minMs: milliseconds, shape: z.number().gt(1) }),
] as const;
export const delayLawSchema = z.discriminatedUnion('kind', generatedDelays);

const measured = {
  roundTrip: z.boolean().default(false).describe('The times are round trips: halve them.'),
  sites: z
    .array(name)
    .optional()
    .describe("Each agent's site, in agent order. Its name by default."),
};

export const delaySchema = z.discriminatedUnion('kind', [
  ...generatedDelays,
  z.strictObject({
    kind: z.literal('file'),
    path: filePath.describe(
      'A table of measured times, beside the experiment or uploaded with it.',
    ),
    column: z
      .union([z.string().min(1), z.int().min(1)])
      .optional()
      .describe("A long table's column of times: a name, or a number from 1."),
    unit: z
      .enum(['s', 'ms', 'us', 'ns'])
      .optional()
      .describe("The times' unit. By default the one in the column's name, or else ms."),
    ...measured,
    roundTrip: z
      .boolean()
      .optional()
      .describe('The times are round trips: halve them. By default, if they are called so.'),
  }),
  z.strictObject({
    kind: z.literal('matrix'),
    labels: z.array(name).min(1),
    ms: z.array(z.array(milliseconds.nullable())).describe('From the row to the column.'),
    source: filePath.optional().describe('The file that the times came from. Never read.'),
    ...measured,
  }),
]);

export type DelayLaw = z.output<typeof delayLawSchema>;
export type Delay = z.output<typeof delaySchema>;
export type DelayFile = Extract<Delay, { kind: 'file' }>;
