import { z } from 'zod';
import { pair } from '../schema/fields.js';
import { LIMITS } from '../limits.js';
import { burstLength, canLoseInBursts, TOO_SHORT_BURSTS } from '../network/schema.js';

const chance = z.number().positive().max(1);

export const scheduleSchema = z
  .discriminatedUnion('kind', [
    z
      .strictObject({
        kind: z.literal('sequence'),
        edges: z.array(z.array(pair).max(LIMITS.edges)).min(1).max(LIMITS.phases),
      })
      .describe('Lists of edges of the topology, one for each iteration in turn.'),
    z
      .strictObject({ kind: z.literal('one-peer') })
      .describe('On an exponential graph: one arc from each agent, of each length in turn.'),
    z.strictObject({ kind: z.literal('gossip') }).describe('One edge, drawn uniformly.'),
    z.strictObject({ kind: z.literal('matching') }).describe('A random maximal matching.'),
    z
      .strictObject({ kind: z.literal('random-links'), p: chance })
      .describe('Each edge, or each arc of a directed graph, with probability p.'),
    z
      .strictObject({ kind: z.literal('random-agents'), p: chance })
      .describe('Each agent is awake with probability p.'),
    z
      .strictObject({
        kind: z.literal('drops'),
        rate: z.number().min(0).lt(1),
        meanLength: burstLength.optional(),
      })
      .refine(
        ({ rate, meanLength }) => !meanLength || canLoseInBursts({ rate, meanLength }),
        TOO_SHORT_BURSTS,
      )
      .describe("Each arc's messages are lost with probability rate, and are not sent again."),
  ])
  .describe('Which links of the topology each iteration has. All of them by default.');

export type Schedule = z.output<typeof scheduleSchema>;
