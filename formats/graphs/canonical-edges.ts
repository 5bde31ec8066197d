/** What every format shares: naming the agents, and making the graph simple and connected. */
import { InputError } from '../../core/errors.js';
import type { TopologyOf } from '../../core/graph/schema.js';
import {
  disconnection,
  KEEP_LARGEST,
  largestComponent,
  simpleGraph,
  sketchOfPairs,
} from '../../core/graph/simple.js';
import { counted, listed } from '../../core/text.js';
import { sniffZero } from '../sniff/graphs/zeros.js';
import { lineFor } from '../sniff/sniffed.js';
import { fault, noteLookalikes, quoted, type Edge, type Listing, type Pair } from './listing.js';

type File = TopologyOf<'file'>;

const LONGEST_NAME = 200;
const tidy = (name: string) =>
  name
    .normalize()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();

/** Why the labels cannot name the agents, if they cannot. */
function labelFault(ids: string[], labels: Map<string, string>): string | undefined {
  const bare = ids.filter((id) => !labels.get(id));
  if (bare.length > 0) return `there is no label for ${listed(bare)}`;
  const seen = new Set<string>();
  const all = [...labels.values()];
  const repeated = new Set(all.filter((label) => seen.has(label) || !seen.add(label)));
  if (repeated.size > 0) return `several nodes share a label (${listed([...repeated])})`;
  return all.some((label) => label.length > LONGEST_NAME) ? 'a label is too long' : undefined;
}

/** Each id's name. Two nodes never get the same one. */
function namesOf({ nodes, edges, arcs }: Listing, file: File, notes: string[]) {
  const known = new Set(nodes.map((node) => node.id));
  for (const pairs of [edges, arcs]) for (const [from, to] of pairs) known.add(from).add(to);
  const ids = [...known];
  const labels = new Map(nodes.map((node) => [node.id, tidy(node.label ?? '')]));
  if (file.names === 'label' || (!file.names && [...labels.values()].some(Boolean))) {
    const reason = labelFault(ids, labels);
    if (!reason) return labels;
    if (file.names) throw new InputError(`in ${file.path} ${reason}. Use id.`, 'topology.names');
    notes.push(`The agents are named by their ids, since ${reason}.`);
  }
  checkNames(ids, file.path);
  return new Map(ids.map((id) => [id, id]));
}

/** Takes an arc and its opposite as one edge, and finds the arcs that have none. */
function pairUp(arcs: Pair[], edges: Pair[]): { joined: Pair[]; oneWay: string[] } {
  if (arcs.length === 0) return { joined: [], oneWay: [] };
  const key = (from: string, to: string) => `${from.length} ${from}${to}`;
  const present = new Set(arcs.map(([from, to]) => key(from, to)));
  for (const [from, to] of edges) present.add(key(from, to)).add(key(to, from));
  const isOneWay = ([from, to]: Pair) => !present.has(key(to, from));
  return {
    joined: arcs.filter((arc) => arc[0] <= arc[1] || isOneWay(arc)),
    oneWay: [...new Set(arcs.filter(isOneWay).map(([from, to]) => `${from} → ${to}`))],
  };
}

/** Takes the edges of weight 0 out, and says what it took. Their ends stay agents. */
function withoutZeros(listing: Listing, file: File) {
  const weights = [...listing.edges, ...listing.arcs].map(([, , weight = 1]) => weight);
  const least = file.zeroBelow ?? sniffZero(weights, file.path);
  const isZero = ([, , weight = 1]: Edge) => Math.abs(weight) < least;
  const zeros = [...listing.edges, ...listing.arcs].filter((it) => isZero(it) && it[0] !== it[1]);
  const largest = zeros.reduce((most, [, , weight = 1]) => Math.max(most, Math.abs(weight)), 0);
  const which = largest === 0 ? '0' : `at most ${largest}`;
  const remark =
    zeros.length > 0 &&
    `A weight of ${which} is no edge, which leaves out ${listed(zeros.map(([a, b]) => `${a}–${b}`))}. To keep such edges, add to topology ${lineFor('zeroBelow', 0)}`;
  const kept = (edges: Edge[]) => edges.filter((edge) => !isZero(edge));
  return { edges: kept(listing.edges), arcs: kept(listing.arcs), remark };
}

/** The edges by name, in agent order, so that one graph gives the same list in every format. */
export function canonicalEdges(listing: Listing, file: File, notes: string[]): Pair[] {
  const names = namesOf(listing, file, notes);
  const { remark, ...kept } = withoutZeros(listing, file);
  const refusal = (detail: string) =>
    fault(file.path, undefined, remark ? `${detail} ${remark}` : detail);
  const named = (pairs: Edge[]) => pairs.map(([a, b]): Pair => [names.get(a)!, names.get(b)!]);
  const edges = named(kept.edges);
  const { directed } = file;
  const arcs = named(kept.arcs);
  const { joined, oneWay } = directed
    ? { joined: [...arcs, ...edges.map(([a, b]): Pair => [b, a])], oneWay: [] }
    : pairUp(arcs, edges);
  const pairs = [...edges, ...joined];
  if (pairs.every(([from, to]) => from === to)) {
    throw refusal('it has no edge between two agents.');
  }
  const sketch = { ...sketchOfPairs(pairs, [...names.values()]), directed };

  const causes: string[] = [];
  const oneWayEdges = `${counted(oneWay.length, 'one-way edge')} (${listed(oneWay)})`;
  if (oneWay.length > 0 && !file.symmetrize) {
    const remedy =
      'Set topology.directed: true to keep it so, or topology.symmetrize: true to take each as going both ways.';
    causes.push(`the graph is directed: it has ${oneWayEdges}. ${remedy}`);
  }
  const apart = file.largestComponent ? undefined : disconnection(sketch);
  const ifHeader = listing.strayFirst
    ? 'If its first row is a header, set topology.header: true. '
    : '';
  if (apart) causes.push(`${apart}. ${ifHeader}${KEEP_LARGEST}`);
  if (causes.length > 0) throw refusal(causes.join(' Also, '));

  if (remark) notes.push(remark);
  if (oneWay.length > 0) notes.push(`Took ${oneWayEdges} as going both ways.`);
  if (directed && arcs.length === 0)
    notes.push('It says that its edges go both ways, so each is taken as two arcs.');
  noteLookalikes(sketch.agents, notes);
  if (listing.numbered || [...kept.edges, ...kept.arcs].some((edge) => edge[2] !== undefined)) {
    const source = directed ? 'the degrees set' : 'the weights field sets';
    notes.push(`The numbers on its edges are not used: ${source} the mixing weights.`);
  }
  const graph = simpleGraph(largestComponent(sketch, notes), notes);
  if (graph.edges.length === 0)
    throw fault(file.path, undefined, 'it has no cycle, so no two agents can reach each other.');
  return (graph.arcs ?? graph.edges).map(([k, l]) => [graph.agents[k], graph.agents[l]]);
}

export function checkNames(names: string[], shown: string): void {
  const bad = names.find((it) => !it || /^\s|\s$|\p{Cc}/u.test(it) || it.length > LONGEST_NAME);
  if (bad === undefined) return;
  const rule = `a name has 1 to ${LONGEST_NAME} printable characters, and no space at either end`;
  throw fault(shown, undefined, `${quoted(bad)} cannot name an agent: ${rule}.`);
}
