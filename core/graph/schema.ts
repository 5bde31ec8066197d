import { z } from 'zod';
import { notAmong } from '../schema/explain.js';
import { count, filePath, name, pair, probability } from '../schema/fields.js';
import { LIMITS } from '../limits.js';

const names = z.array(name).min(1).max(LIMITS.agents);
const agents = z
  .union([count(LIMITS.agents), names])
  .describe('A count, which names them "0", "1", …, or a list of names.');
const lattice = {
  rows: count(LIMITS.agents),
  columns: count(LIMITS.agents),
  agents: names.optional(),
};
const largestComponent = z.boolean().optional().describe('Keep the largest connected component.');
const directed = z.boolean().optional().describe('Each edge carries messages one way: [from, to].');

export const graphFormats = [
  'edges',
  'adjacency',
  'adjacency-list',
  'graphml',
  'gexf',
  'pajek',
  'gml',
  'dot',
  'matrix-market',
  'node-link',
] as const;

export const topologySchema = z.discriminatedUnion('kind', [
  z
    .strictObject({ kind: z.literal('ring'), agents, directed })
    .describe('Each agent is joined to the next, and the last to the first.'),
  z
    .strictObject({ kind: z.enum(['path', 'star', 'complete']), agents })
    .describe('A line, a hub with the rest around it, or every pair joined.'),
  z
    .strictObject({ kind: z.literal('exponential'), agents, directed: z.literal(true).optional() })
    .describe('Directed, with an arc from each agent to those 1, 2, 4, … places on.'),
  z
    .strictObject({ kind: z.literal('erdos-renyi'), agents, p: probability, directed })
    .describe('Each pair is joined with probability p.'),
  z
    .strictObject({ kind: z.enum(['grid', 'torus']), ...lattice })
    .describe('Agents go row by row. A torus wraps around.'),
  z.strictObject({
    kind: z.literal('geometric'),
    agents: agents.optional(),
    radius: z.number().positive().describe('Agents that are this near are joined.'),
    positions: z
      .union([filePath, z.record(z.string(), z.array(z.number()).min(1).max(3))])
      .optional()
      .describe('A file of positions, or positions by name. Random in the unit square by default.'),
    columns: z
      .array(z.string())
      .min(1)
      .max(100)
      .optional()
      .describe('The header that the file of positions lacks, such as [name, lat, lon].'),
    distance: z
      .enum(['euclidean', 'great-circle'])
      .optional()
      .describe('great-circle: positions are [longitude, latitude], and the radius is in km.'),
    missing: z
      .enum(['refuse', 'drop'])
      .optional()
      .describe('What to do with a row of the file that has no position.'),
    largestComponent,
  }),
  z.strictObject({
    kind: z.literal('small-world'),
    agents,
    degree: count(LIMITS.agents)
      .default(4)
      .describe('Of the ring lattice that it starts as. It must be even.'),
    p: probability.default(0.1).describe('The chance that an edge is rewired.'),
  }),
  z
    .strictObject({ kind: z.literal('regular'), agents, degree: z.int().min(0).default(3) })
    .describe('A random graph in which all agents have the same degree.'),
  z.strictObject({
    kind: z.literal('edges'),
    edges: z
      .array(pair)
      .min(1)
      .max(LIMITS.edges)
      .describe('Pairs of names, such as [[0, 1], [1, 2]].'),
    source: filePath.optional().describe('The file that the edges came from. Never read.'),
    directed,
    largestComponent,
  }),
  z.strictObject({
    kind: z.literal('file'),
    path: filePath.describe('A graph file, beside the experiment or uploaded with it.'),
    format: z.enum(graphFormats).optional().describe('Told from the contents by default.'),
    header: z
      .boolean()
      .optional()
      .describe(
        "Whether an edge list's first row is no edge: it names the columns, or counts nodes and edges.",
      ),
    names: z
      .enum(['id', 'label'])
      .optional()
      .describe('What names the agents. By default their labels, if each has its own.'),
    directed,
    zeroBelow: z
      .number()
      .min(0)
      .optional()
      .describe(
        "A weight of a smaller size is no edge. By default 0 and a solver's zeros are none.",
      ),
    symmetrize: z.boolean().optional().describe('Take a one-way edge as going both ways.'),
    largestComponent,
  }),
]);

const weightRules = ['metropolis', 'max-degree', 'best-constant'] as const;
const place = z.int().min(0);

/** A word with no dot or slash is a rule's name, perhaps a mistyped one. */
export const isWeightsPath = (value: unknown): value is string =>
  typeof value === 'string' && /[./\\]/.test(value);

export const weightsSchema = z.union([
  z.enum(weightRules),
  filePath
    .refine(isWeightsPath, {
      error: ({ input }) =>
        `${notAmong(input, [...weightRules])} A file's path needs a dot or a slash, as in ./w.`,
    })
    .describe('A file of your own matrix, beside the experiment or uploaded with it.'),
  z
    .strictObject({
      agents,
      entries: z
        .array(z.tuple([place, place, z.number()]))
        .describe('The row, the column and the value of each that is not 0. Places count from 0.'),
      source: filePath.optional().describe('The file that the matrix came from. Never read.'),
    })
    .describe('Your own matrix by its entries. Its rows are in agent order, or named in agents.'),
  z.array(z.array(z.number())).describe('Your own matrix, its rows and columns in agent order.'),
]);

export type Topology = z.output<typeof topologySchema>;
export type WeightRule = z.output<typeof weightsSchema>;
export type WeightEntries = Extract<WeightRule, { agents: unknown }>;
export type GraphFormat = (typeof graphFormats)[number];
export type TopologyOf<Kind extends Topology['kind']> = Topology & { kind: Kind };

export const isDirected = (topology: Topology) =>
  topology.kind === 'exponential' || ('directed' in topology && topology.directed === true);
