import { z } from 'zod';
import { count, filePath, name, pair, probability } from './fields.js';
import { LIMITS } from './limits.js';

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
  z.strictObject({ kind: z.literal('ring'), agents, directed }),
  z.strictObject({ kind: z.enum(['path', 'star', 'complete']), agents }),
  z
    .strictObject({ kind: z.literal('exponential'), agents, directed: z.literal(true).optional() })
    .describe('Directed, with an arc from each agent to those 1, 2, 4, … places on.'),
  z.strictObject({ kind: z.literal('erdos-renyi'), agents, p: probability, directed }),
  z.strictObject({ kind: z.enum(['grid', 'torus']), ...lattice }),
  z.strictObject({
    kind: z.literal('geometric'),
    agents: agents.optional(),
    radius: z.number().positive(),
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
    degree: count(LIMITS.agents).default(4),
    p: probability.default(0.1),
  }),
  z.strictObject({ kind: z.literal('regular'), agents, degree: z.int().min(0).default(3) }),
  z.strictObject({
    kind: z.literal('edges'),
    edges: z.array(pair).min(1).max(LIMITS.edges),
    source: filePath.optional().describe('The file that the edges came from. Never read.'),
    directed,
    largestComponent,
  }),
  z.strictObject({
    kind: z.literal('file'),
    path: filePath,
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
    symmetrize: z.boolean().optional().describe('Take a one-way edge as going both ways.'),
    largestComponent,
  }),
]);

export const weightsSchema = z.union([
  z.enum(['metropolis', 'max-degree', 'best-constant']),
  z.array(z.array(z.number())).describe('Your own matrix, its rows and columns in agent order.'),
]);

export type Topology = z.output<typeof topologySchema>;
export type WeightRule = z.output<typeof weightsSchema>;
export type GraphFormat = (typeof graphFormats)[number];
export type TopologyOf<Kind extends Topology['kind']> = Topology & { kind: Kind };

export const isDirected = (topology: Topology) =>
  topology.kind === 'exponential' || ('directed' in topology && topology.directed === true);
