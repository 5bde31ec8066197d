import { InputError } from '../errors.js';
import { log } from '../math.js';
import { isDirected, type Topology, type TopologyOf } from './schema.js';
import type { MaybeYield } from '../maybe-yield.js';
import { Random } from '../random.js';
import { counted, listed } from '../text.js';
import { erdosRenyi, regular, smallWorld } from './drawn.js';
import { fixed, lattice } from './fixed.js';
import { placed, within } from './geometric.js';
import {
  checkSize,
  disconnection,
  isConnected,
  KEEP_LARGEST,
  largestComponent,
  simpleGraph,
  sketchOfPairs,
  type Sketch,
} from './simple.js';
import { topologySize } from './size.js';
import type { Graph } from './types.js';

/** Agents and edges drawn before giving up. Not a time, so that a seed always ends the same way. */
const EFFORT = 1_000_000;

interface Context {
  random: Random;
  maybeYield: MaybeYield;
  notes: string[];
}

function agentNames(agents: number | string[]): string[] {
  if (typeof agents === 'number') return Array.from({ length: agents }, (_, k) => String(k));
  const seen = new Set<string>();
  const repeated = new Set(agents.filter((name) => seen.has(name) || !seen.add(name)));
  if (repeated.size > 0) {
    const detail = `lists ${listed([...repeated])} more than once. Give each agent its own name.`;
    throw new InputError(detail, 'topology.agents');
  }
  return agents;
}

function unread(field: string, inline: string): InputError {
  return new InputError(
    'an orchestrator never reads a path: the command line reads such files and sends their ' +
      `contents. Use "peergrad run FILE --url URL", or send ${inline}.`,
    field,
  );
}

/** `advice` is the setting to change, and how, if no draw is connected. */
async function redrawn(
  agents: string[],
  draw: () => Promise<Omit<Sketch, 'agents'>>,
  advice: [setting: string, change: string],
  { maybeYield, notes }: Context,
): Promise<Sketch> {
  let draws = 0;
  for (let effort = 0; effort < EFFORT;) {
    const drawn = await draw();
    draws++;
    if (isConnected({ agents, ...drawn })) {
      if (draws > 1) notes.push(`The graph was drawn ${draws} times before it was connected.`);
      return { agents, ...drawn };
    }
    effort += 10 + agents.length + drawn.ends.length / 2;
    await maybeYield();
  }
  throw new InputError(
    `the graph of ${counted(agents.length, 'agent')} was disconnected in each of ` +
      `${counted(draws, 'draw')}. ${advice[1]}`,
    `topology.${advice[0]}`,
  );
}

function connected(sketch: Sketch, keepLargest: boolean, advice: string, notes: string[]): Sketch {
  if (keepLargest) return largestComponent(sketch, notes);
  const fault = disconnection(sketch);
  if (fault) throw new InputError(`${fault}. ${KEEP_LARGEST} ${advice}`, 'topology');
  return sketch;
}

/** The chance of an edge at which about a third of the draws are connected. */
const threshold = (size: number) => log(size) / size;
const raiseTo = (value: number) => `Raise it to about ${Number(value.toPrecision(2))} or more.`;

async function geometric(topology: TopologyOf<'geometric'>, context: Context): Promise<Sketch> {
  const { random, maybeYield, notes } = context;
  const { positions, radius, largestComponent: keepLargest = false } = topology;
  if (typeof positions === 'string') throw unread('topology.positions', 'positions by name');
  const agents = topology.agents === undefined ? undefined : agentNames(topology.agents);
  if (positions) {
    const sketch = await placed(topology, positions, maybeYield);
    return connected(sketch, keepLargest, 'Or raise topology.radius.', notes);
  }
  if (!agents) throw new InputError('is required, unless positions are given.', 'topology.agents');
  if (topology.distance === 'great-circle') {
    throw new InputError('great-circle needs topology.positions.', 'topology.distance');
  }
  const draw = async () => {
    const points = agents.map(() => [random.uniform(), random.uniform()]);
    return { positions: points, ends: await within(points, radius, maybeYield) };
  };
  if (keepLargest) return largestComponent({ agents, ...(await draw()) }, notes);
  const enough = Math.sqrt(threshold(agents.length) / 2);
  return redrawn(agents, draw, ['radius', raiseTo(enough)], context);
}

function latticeSketch({ kind, rows, columns, agents }: TopologyOf<'grid' | 'torus'>): Sketch {
  const names = agentNames(agents ?? rows * columns);
  if (names.length !== rows * columns) {
    const needs = `a ${rows} × ${columns} ${kind} needs ${rows * columns}`;
    throw new InputError(`has ${counted(names.length, 'name')}, but ${needs}.`, 'topology.agents');
  }
  return {
    agents: names,
    ends: lattice(rows, columns, kind === 'torus'),
    positions: names.map((_, k) => [k % columns, Math.floor(k / columns)]),
  };
}

async function sketchOf(topology: Topology, context: Context): Promise<Sketch> {
  if (topology.kind === 'file') throw unread('topology.path', '{ kind: edges, edges }');
  if (topology.kind === 'geometric') return geometric(topology, context);
  if ('rows' in topology) return latticeSketch(topology);
  const { random, maybeYield, notes } = context;
  const directed = isDirected(topology);
  if (topology.kind === 'edges') {
    const keepLargest = topology.largestComponent ?? false;
    const sketch = { ...sketchOfPairs(topology.edges), directed };
    return connected(sketch, keepLargest, 'Or add edges.', notes);
  }
  const agents = agentNames(topology.agents);
  const size = agents.length;
  switch (topology.kind) {
    case 'erdos-renyi': {
      const upward = () => erdosRenyi(size, topology.p, random);
      const draw = async () => ({
        ends: directed ? upward().concat(upward().reverse()) : upward(),
        directed,
      });
      return redrawn(agents, draw, ['p', raiseTo(threshold(size))], context);
    }
    case 'small-world': {
      const draw = async () => ({ ends: await smallWorld(size, topology, random, maybeYield) });
      return redrawn(agents, draw, ['degree', 'Raise it, or lower topology.p.'], context);
    }
    case 'regular': {
      const draw = async () => ({ ends: await regular(size, topology.degree, random, maybeYield) });
      return redrawn(agents, draw, ['degree', 'Raise it.'], context);
    }
    default:
      return { agents, directed, ends: fixed[topology.kind](size, directed) };
  }
}

/** The connected graph that a topology and a seed stand for. */
export async function buildGraph(
  topology: Topology,
  seed: number,
  maybeYield: MaybeYield,
  notes: string[],
): Promise<Graph> {
  const size = topologySize(topology);
  checkSize(size.agents, size.edges);
  const random = new Random([seed, 'topology', topology.kind]);
  const sketch = await sketchOf(topology, { random, maybeYield, notes });
  await maybeYield();
  return simpleGraph(sketch, notes);
}
