import { z } from 'zod';
import { delayLawSchema, delaySchema } from './delay-schema.js';
import { milliseconds, name, pair } from '../schema/fields.js';
import { LIMITS } from '../limits.js';

export const burstLength = z.number().min(1).max(1000).describe('Losses in a row, on average.');
export const canLoseInBursts = ({ rate, meanLength }: { rate: number; meanLength: number }) =>
  meanLength * (1 - rate) >= rate;
export const TOO_SHORT_BURSTS = {
  path: ['meanLength'],
  error: 'must be at least rate / (1 − rate): shorter bursts cannot lose so much',
};

const lossRate = z.number().min(0).max(0.95);
const loss = z.union([
  lossRate.describe('The probability that a transmission is lost.'),
  z
    .strictObject({
      kind: z.literal('burst'),
      rate: lossRate.describe('The share of transmissions lost in the long run.'),
      meanLength: burstLength,
    })
    .refine(canLoseInBursts, TOO_SHORT_BURSTS),
]);
const bandwidthMbps = z.number().min(0.001).describe('Of each direction of a link, in Mbit/s.');

const link = z
  .strictObject({
    between: pair.optional().describe('Both directions of an edge.'),
    from: name.optional(),
    to: name.optional(),
    delay: delayLawSchema.optional(),
    loss: loss.optional(),
    bandwidthMbps: bandwidthMbps.optional(),
    cut: z.boolean().optional().describe('Holds all messages until a change heals it.'),
  })
  .refine((it) => (it.between ? !it.from && !it.to : it.from && it.to), {
    error: 'name the link by between: [a, b], or one direction by from and to',
  });

const partition = z
  .strictObject({
    atMs: z
      .number()
      .min(0)
      .describe('From the start of each run, or from the change that holds it.'),
    forMs: z.number().positive(),
    agents: z.array(name).min(1).optional().describe('Cut these off from the rest.'),
    links: z.array(pair).min(1).optional().describe('Cut these edges.'),
  })
  .refine((it) => it.agents ?? it.links, { error: 'say what is cut, by agents or links' });

const links = z.array(link).describe('Overrides by link. The last that applies wins.');
const partitions = z.array(partition).max(1000).describe('Cuts that heal by themselves.');
const computeTime = z.union([milliseconds, delayLawSchema]);
const computeMs = z
  .union([
    milliseconds,
    delayLawSchema,
    z
      .strictObject({
        default: computeTime.default(0),
        agents: z.record(z.string(), computeTime).default({}),
      })
      // Otherwise a law with a mistake would be taken for this form, and its `kind` be called unknown.
      .refine(() => false, {
        abort: true,
        when: ({ issues }) => issues.some(({ code }) => code === 'unrecognized_keys'),
      }),
  ])
  .describe('Time that each batch takes, or a law that draws it: for all, or by agent.');
const stallTimeoutMs = z
  .number()
  .min(1000)
  .max(24 * LIMITS.delayMs)
  .describe('How long a node may be gone, or a link cut, before the run fails.');

/** The fields given replace those in force, and the rest stay. Its partitions count from it. */
export const changeSchema = z
  .strictObject({
    delay: delaySchema,
    loss,
    bandwidthMbps: bandwidthMbps.nullable(),
    links,
    computeMs,
    partitions,
    stallTimeoutMs,
  })
  .partial();

const onLink = <Action extends string>(action: Action) =>
  z.strictObject({ action: z.literal(action), link: pair });
const onAgent = <Action extends string>(action: Action) =>
  z.strictObject({ action: z.literal(action), agent: name });

export const disturbanceSchema = z.discriminatedUnion('action', [
  onLink('slow').extend({ ms: milliseconds }).describe('A constant delay, in both directions.'),
  onLink('cut').describe('Holds its messages. It fails no run, whatever the stall timeout.'),
  onLink('heal').describe('Ends its cut, and gives it the conditions that the experiment set.'),
  onAgent('straggle').extend({ ms: milliseconds }).describe('The time of each iteration.'),
  onAgent('recover').describe("Gives it the experiment's pace, or else the other agents'."),
  z.strictObject({ action: z.literal('heal-all') }).describe('Ends every slow, cut and straggle.'),
]);

export const networkSchema = z.strictObject({
  delay: delaySchema
    .default({ kind: 'constant', ms: 0 })
    .describe('One way, drawn for each message.'),
  loss: loss.default(0).describe('The chance that a transmission is lost and sent again.'),
  bandwidthMbps: bandwidthMbps.optional(),
  links: links.default([]),
  computeMs: computeMs.default(0),
  partitions: partitions.default([]),
  changes: z
    .array(changeSchema.extend({ atMs: z.number().min(0) }))
    .max(LIMITS.changes)
    .optional()
    .describe('Scheduled changes: each is a body of PUT …/network, with its time.'),
  stallTimeoutMs: stallTimeoutMs.default(60_000),
});

export type Network = z.output<typeof networkSchema>;
export type Change = NonNullable<Network['changes']>[number];
export type ComputeTime = z.output<typeof computeTime>;
export type Loss = z.output<typeof loss>;
export type Disturbance = z.output<typeof disturbanceSchema>;
