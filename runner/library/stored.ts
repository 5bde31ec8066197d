/** Reads `result.json` and `replay.json`, of this release or an earlier one, in today's format. */
import { constants } from 'node:buffer';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { absenceSchema } from '../../core/delivery/absence-record.js';
import { InputError, messageOf } from '../../core/errors.js';
import { parseWith } from '../../core/schema/explain.js';
import { RESULT_FORMAT_VERSION, type Result } from '../../core/result.js';
import { readText } from '../../formats/text.js';
import { REPLAY_FORMAT_VERSION, type ReplayRecord } from '../record.js';
import { readingInResult, UNKNOWN_READING } from '../upgrade-columns.js';
import { upgradeRecord, upgradeResult } from '../upgrade.js';

const numbers = z.array(z.number());
const graph = z
  .looseObject({
    agents: z.array(z.string()),
    edges: z.array(z.tuple([z.int(), z.int()])),
    arcs: z.array(z.tuple([z.int(), z.int()])).optional(),
    neighbours: z.array(z.array(z.int().min(0))),
    weights: z.object({ self: numbers, neighbours: z.array(numbers) }),
    notes: z.array(z.string()),
  })
  .refine(
    ({ agents, neighbours, weights }) =>
      [neighbours, weights.self, weights.neighbours].every(
        (list) => list.length === agents.length,
      ) &&
      neighbours.every(
        (own, k) =>
          own.length === weights.neighbours[k].length &&
          own.every((l) => neighbours[l]?.includes(k)),
      ),
    'its agents, neighbours and weights do not agree.',
  );
const recordSchema = z.looseObject({
  id: z.string(),
  experiment: z.looseObject({}),
  plugins: z.record(z.string(), z.string()),
  dataFolder: z.string().optional(),
  stateFolder: z.string().optional(),
  graph,
  runs: z.array(
    z
      .looseObject({
        graph: graph.optional(),
        optimum: numbers.nullable(),
        iterations: z.int().min(1),
        fingerprints: z.array(z.string()).optional(),
        holdoutDraws: z.array(z.int()).optional(),
        fit: z
          .object({ declared: z.literal(true), error: z.number() })
          .partial()
          .optional(),
        holdoutByKey: z.literal(true).optional(),
        stream: z.object({ rows: z.int().min(0), fingerprints: z.array(z.string()) }).optional(),
        ages: z.array(z.string()).optional(),
        leads: z.string().optional(),
        events: z.array(z.array(z.string())).optional(),
        outOfTime: z.literal(true).optional(),
        consensusStep: z.number().positive().optional(),
        absence: absenceSchema.optional(),
        stopped: z
          .object({ status: z.enum(['failed', 'cancelled']), reason: z.string() })
          .optional(),
      })
      .nullable(),
  ),
});

async function readVersioned<T>(
  path: string,
  newest: number,
  upgrade: (old: T) => T | Promise<T>,
): Promise<T> {
  const text = await readText(path, path, constants.MAX_STRING_LENGTH);
  let found: (T & { formatVersion?: unknown; runs?: unknown }) | null;
  try {
    found = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${path} is not JSON: ${messageOf(error)}`);
  }
  if (found?.formatVersion !== newest && found?.formatVersion !== 1)
    throw new InputError(
      `${path} has format version ${found?.formatVersion ?? 'none'}, and this release reads 1 to ${newest}.`,
    );
  if (!Array.isArray(found.runs)) throw new InputError(`${path} has no runs.`);
  try {
    return found.formatVersion === newest ? found : await upgrade(found);
  } catch (error) {
    throw new InputError(`${path} is damaged: ${messageOf(error)}`);
  }
}

export const readResult = (path: string): Promise<Result> =>
  readVersioned(path, RESULT_FORMAT_VERSION, upgradeResult);

export async function readRecord(path: string): Promise<ReplayRecord> {
  const record = await readVersioned<ReplayRecord>(path, REPLAY_FORMAT_VERSION, async (old) => {
    // A record replays without its result too, unless a guess has changed since.
    const result = await readResult(join(dirname(path), 'result.json')).catch(() => undefined);
    return upgradeRecord(old, result ? readingInResult(result) : UNKNOWN_READING);
  });
  // The record itself is given back, since parsing would reorder its fields.
  parseWith(recordSchema, record, path);
  return record;
}
