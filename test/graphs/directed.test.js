import fc from 'fast-check';
import { expect, test } from 'vitest';
import { denseWeights, strongRoots } from '../../core/graph/directed.js';
import { build, read, seeded } from './helpers.js';

const shown = ({ arcs }) => arcs.map((arc) => arc.join('')).join(' ');
const listed = (edges, more) => build({ kind: 'edges', directed: true, edges, ...more });

test.each([
  [{ kind: 'ring', agents: 1, directed: true }, ''],
  [{ kind: 'ring', agents: 2, directed: true }, '01 10'],
  [{ kind: 'ring', agents: 4, directed: true }, '01 12 23 30'],
  [{ kind: 'exponential', agents: 1 }, ''],
  [{ kind: 'exponential', agents: 4 }, '01 02 12 13 20 23 30 31'],
  [{ kind: 'exponential', agents: 5 }, '01 02 04 10 12 13 21 23 24 30 32 34 40 41 43'],
])('%j has the arcs %s', async (topology, arcs) => {
  const graph = await build(topology);
  expect([shown(graph), graph.notes]).toEqual([arcs, []]);
});

test.each([3, 8, 60])('a directed ring of %i mixes at the rate cos(π / K)', async (agents) => {
  const graph = await build({ kind: 'ring', agents, directed: true });
  expect(graph.mixingRate).toBeCloseTo(Math.cos(Math.PI / agents), 9);
  expect(denseWeights(graph)[1].slice(0, 3)).toEqual([0.5, 0.5, 0]);
});

test('a directed Erdős–Rényi graph draws each direction alone', async () => {
  const { arcs, edges } = await build({ kind: 'erdos-renyi', agents: 200, p: 0.2, directed: true });
  expect(arcs.length / (200 * 199)).toBeCloseTo(0.2, 2);
  expect((2 * (arcs.length - edges.length)) / (200 * 199)).toBeCloseTo(0.04, 2);
});

test('a graph is refused just when some agent cannot reach another, and those two are named', async () => {
  const pairs = fc.array(fc.tuple(fc.nat(4), fc.nat(4)), { minLength: 4, maxLength: 14 });
  const verdicts = new Set();
  const property = fc.asyncProperty(pairs, async (edges) => {
    const agents = [...new Set(edges.flat())];
    const reaches = (from, to) => {
      const seen = new Set([from]);
      for (const k of seen) for (const [a, b] of edges) if (a === k) seen.add(b);
      return seen.has(to);
    };
    const message = await listed(edges).then(
      () => '',
      (error) => error.message,
    );
    const [, from, to] = /from agent (\d) to agent (\d)/.exec(message) ?? [];
    verdicts.add(Boolean(message));
    if (message) expect(reaches(+from, +to)).toBe(false);
    else expect(agents.every((a) => agents.every((b) => reaches(a, b)))).toBe(true);
    const first = (k) => [0, 1, 2, 3, 4].find((l) => reaches(k, l) && reaches(l, k));
    expect([...strongRoots(5, edges.flat())]).toEqual([0, 1, 2, 3, 4].map(first));
  });
  await fc.assert(property, seeded(200));
  expect(verdicts.size).toBe(2);
});

test('largestComponent keeps the largest strongly connected one', async () => {
  const edges = ['ab', 'bc', 'cd', 'db', 'de', 'ef', 'fe'].map((it) => [...it]);
  const graph = await listed(edges, { largestComponent: true });
  expect([graph.agents.join(''), shown(graph)]).toEqual(['bcd', '01 12 20']);
});

const arcs = ['12', '21', '23', '31'];
const lines = (line) => arcs.map(([a, b]) => line(a, b)).join('\n');
const each = (item) => ['1', '2', '3'].map(item).join('\n');

test.each(
  Object.entries({
    'an edge list': lines((a, b) => `${a} ${b}`),
    'columns in another order': `target,source\n${lines((a, b) => `${b},${a}`)}`,
    "Gephi's types": 'Source,Target,Type\n1,2,Undirected\n2,3,Directed\n3,1,Directed',
    'a matrix': ',1,2,3\n1,0,1,0\n2,1,0,1\n3,1,0,0',
    'an adjacency list': '1: 2\n2: 1 3\n3: 1',
    DOT: 'digraph { 1 -> 2 [dir=both]; 2 -> 3; 1 -> 3 [dir=back] }',
    GraphML: `<graphml><graph edgedefault="directed">${each((k) => `<node id="${k}"/>`)}${lines((a, b) => `<edge source="${a}" target="${b}"/>`)}</graph></graphml>`,
    GEXF: `<gexf><graph defaultedgetype="directed"><nodes>${each((k) => `<node id="${k}"/>`)}</nodes><edges>${lines((a, b) => `<edge source="${a}" target="${b}"/>`)}</edges></graph></gexf>`,
    D3: JSON.stringify({
      nodes: [1, 2, 3].map((id) => ({ id })),
      links: arcs.map(([a, b]) => ({ source: +a, target: +b })),
    }),
    GML: `graph [ directed 1 ${each((k) => `node [ id ${k} ]`)} ${lines((a, b) => `edge [ source ${a} target ${b} ]`)} ]`,
    Pajek: '*Vertices 3\n*Edges\n1 2\n*Arcs\n2 3\n3 1',
    'Matrix Market': `%%MatrixMarket matrix coordinate pattern general\n3 3 4\n${lines((a, b) => `${a} ${b}`)}`,
    'node-link JSON': JSON.stringify({
      directed: true,
      nodes: [1, 2, 3].map((id) => ({ id })),
      links: arcs.map(([a, b]) => ({ source: +a, target: +b })),
    }),
  }),
)('%s keeps its directions', async (_, text) => {
  expect(await read(text, { directed: true })).toMatchObject({
    shown: '1-2 2-1 2-3 3-1',
    notes: expect.not.stringMatching(/Merged|both ways/),
  });
});

test('a file says what to set where it is directed, and what it lacks where it is not connected', async () => {
  const chain = 'digraph { a -> b -> c -> b }';
  await expect(read(chain)).rejects.toThrow(/topology.directed: true/);
  await expect(read(chain, { directed: true })).rejects.toThrow(/from agent b to agent a/);
  await expect(read(chain, { directed: true, symmetrize: true })).rejects.toThrow(/not both/);
  const both = await read('graph { a -- b }', { directed: true });
  expect([both.shown, both.notes]).toEqual(['a-b b-a', expect.stringMatching(/two arcs/)]);
});
