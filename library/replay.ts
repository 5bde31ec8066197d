import { constants } from 'node:buffer';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { absenceSchema } from '../core/absence/types.js';
import { InputError, messageOf } from '../core/errors.js';
import { parseWith } from '../core/experiment/explain.js';
import type { ExperimentInput } from '../core/experiment/types.js';
import { readText } from '../formats/text.js';
import { REPLAY_FORMAT_VERSION, type ReplayRecord } from '../runner/record.js';
import { loadCatalogue } from '../system/plugins.js';
import { open, type Options } from './options.js';
import { runAll, simulator, type CommandOptions, type Outcome } from './run.js';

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
        sparseSums: z.boolean().optional(),
        stream: z.object({ rows: z.int().min(0), fingerprints: z.array(z.string()) }).optional(),
        ages: z.array(z.string()).optional(),
        consensusStep: z.number().positive().optional(),
        absence: absenceSchema.optional(),
        stopped: z
          .object({ status: z.enum(['failed', 'cancelled']), reason: z.string() })
          .optional(),
      })
      .nullable(),
  ),
});

/** A file that peergrad wrote, of a format version that this release reads. */
export async function readVersioned(path: string, version: number): Promise<unknown> {
  const text = await readText(path, path, constants.MAX_STRING_LENGTH);
  let found: { formatVersion?: unknown } | null;
  try {
    found = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${path} is not JSON: ${messageOf(error)}`);
  }
  if (found?.formatVersion === version) return found;
  throw new InputError(
    `${path} has format version ${found?.formatVersion ?? 'none'}, and this release reads ${version}.`,
  );
}

async function checkPlugins(record: ReplayRecord, plugins: Options['plugins']): Promise<void> {
  const { digests } = await loadCatalogue(plugins);
  for (const [part, digest] of Object.entries(record.plugins)) {
    if (!digests[part])
      throw new InputError(`the run used a plugin for the ${part}: give its file by --plugin.`);
    if (digests[part] !== digest)
      throw new InputError(`the plugin for the ${part} is not the version that the run used.`);
  }
}

/** Repeats the runs recorded in an output folder. `options.folder` is where their data is now. */
export async function replayLocally(dir: string, options: CommandOptions): Promise<Outcome> {
  const path = join(dir, 'replay.json');
  const record = parseWith(
    recordSchema,
    await readVersioned(path, REPLAY_FORMAT_VERSION),
    path,
  ) as unknown as ReplayRecord;
  await checkPlugins(record, options.plugins);
  const folder = options.folder ?? resolve(dir, record.dataFolder ?? '.');
  const stateDir = options.stateDir ?? resolve(dir, record.stateFolder ?? 'state');
  const graphOf = (_: unknown, index: number) => record.runs[index]?.graph ?? record.graph;
  const { experimentPlan, local } = await open(
    record.experiment as ExperimentInput,
    { ...options, folder, stateDir },
    { graphOf },
  );
  return runAll(experimentPlan, local, simulator(true), record);
}
