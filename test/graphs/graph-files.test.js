import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../core/errors.js';
import { parsePositions } from '../../formats/graphs/positions.js';
import { build, read, seeded } from './helpers.js';

const lines = (items, write) => items.map(write).join('\n');
const matrixOf = (names, edges) =>
  names.map((a) =>
    names.map((b) => +edges.some((edge) => a !== b && edge.includes(a) && edge.includes(b))),
  );

/** Each writes the graph in one format, its agents named 1 to K. */
const WRITERS = {
  'edge list': (_, edges) => `# a comment\n${lines(edges, (edge) => edge.join(' '))}`,
  'edge table': (_, edges) => `Weight;Target;Source\n${lines(edges, ([a, b]) => `0,5;${b};${a}`)}`,
  'networkx list': (_, edges) => lines(edges, ([a, b]) => `${a} ${b} {'weight': 2, 'c': 'red'}`),
  adjacency: (names, edges) =>
    `,${names}\n${lines(matrixOf(names, edges), (row, k) => `${names[k]},${row}`)}`,
  gml: (names, edges) =>
    `graph [\n${lines(names, (name) => `node [ id ${name - 1} label "${name}" ]`)}\n` +
    `${lines(edges, ([a, b]) => `edge [ source ${a - 1} target ${b - 1} ]`)} ]`,
  graphml: (names, edges) =>
    `<graphml><graph edgedefault="undirected">${lines(names, (name) => `<node id="${name}"/>`)}` +
    `${lines(edges, ([a, b]) => `<edge source="${a}" target="${b}"/>`)}</graph></graphml>`,
  dot: (_, edges) => `/* a */ digraph {\n${lines(edges, ([a, b]) => `${a} -> ${b} -> ${a};`)} }`,
  pajek: (names, edges) =>
    `*Vertices ${names.length}\n${lines(names, (name) => `${name} "${name}"`)}\n*Edges\n${lines(edges, (edge) => edge.join(' '))}`,
  gexf: (names, edges) =>
    `<?xml version="1.0"?>\n<gexf><graph><nodes>${lines(names, (name) => `<node id="n${name}" label="${name}"/>`)}</nodes>` +
    `<edges>${lines(edges, ([a, b]) => `<edge source="n${a}" target="n${b}"/>`)}</edges></graph></gexf>`,
  'adjacency list': (names, edges) =>
    lines(
      names,
      (name) => `${name}: ${edges.flatMap(([a, b]) => (a === name ? b : [])).join(' ')}`,
    ),
  'matrix market': ({ length }, edges) =>
    `%%MatrixMarket matrix coordinate pattern symmetric\n${length} ${length} ${edges.length}\n` +
    lines(edges, (edge) => edge.join(' ')),
  'node-link': (names, edges) =>
    JSON.stringify({
      nodes: names.map((id) => ({ id: Number(id) })),
      links: edges.map(([a, b]) => ({ source: Number(a), target: Number(b) })),
    }),
};

describe.each(Object.entries(WRITERS))('%s', (_, write) => {
  test('gives back any graph, in any order and with any line ends', async () => {
    const check = async (size, seed, lineEnd, backward) => {
      const names = Array.from({ length: size }, (_, k) => String(k + 1));
      const graph = await build({ kind: 'erdos-renyi', agents: names, p: 0.4 }, 'metropolis', seed);
      const edges = graph.edges.map(([k, l]) => [names[k], names[l]]);
      const text = backward
        ? write(names.toReversed(), edges.map((edge) => edge.toReversed()).reverse())
        : write(names, edges);
      // A first edge can happen to give the numbers of nodes and edges.
      const asked = (error) =>
        /number of nodes/.test(error.message)
          ? read(text, { header: false })
          : Promise.reject(error);
      expect((await read(text.replaceAll('\n', lineEnd)).catch(asked)).edges).toEqual(edges);
    };
    const inputs = [fc.integer({ min: 2, max: 12 }), fc.nat(), fc.constantFrom('\n', '\r\n', '\r')];
    await fc.assert(fc.asyncProperty(...inputs, fc.boolean(), check), seeded(100));
  });

  test('meets damage with a graph or an InputError', async () => {
    const text = write(
      [...'1234'],
      ['12', '23', '34', '14'].map((edge) => [...edge]),
    );
    const junk = fc.string({ unit: fc.constantFrom(...'[]{}<>"#,;\n -1ae'), maxLength: 3 });
    const check = async (at, cut, added) => {
      const outcome = await read(text.slice(0, at) + added + text.slice(at + cut)).catch((e) => e);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
      else expect((await build({ kind: 'edges', edges: outcome.edges })).notes).toEqual([]);
    };
    const inputs = [fc.nat(text.length), fc.oneof(fc.nat(4), fc.nat(400)), junk];
    await fc.assert(fc.asyncProperty(...inputs, check), seeded(400));
  });
});

const gml = (body) => `graph [ ${body} edge [ source 0 target 1 weight 3 ] ]`;
const graphml = (body, direction = 'undirected') =>
  '<graphml><key id="k" for="node" attr.name="label"/>' +
  `<graph edgedefault="${direction}">\n${body}</graph></graphml>`;
const twoNodes = '<node id="a"/><node id="b"/><edge source="a" target="b"/>';
const market = (kind, body) => `%%MatrixMarket matrix ${kind}\n${body}`;

test.each([
  ['a b\nb a\nb c # slow\nc c', 'a-b b-c', /Merged 1 repeated edge. Dropped 1 self-loop/],
  ['Gary (IN, US)\tRome\nOslo\tGary (IN, US)', 'Gary (IN, US)-Oslo Gary (IN, US)-Rome'],
  ['(0,0) (0,1)\n(0,1) (1,1)', '0,0-0,1 0,1-1,1'],
  ['\n% bip\n1 1\n1 2', 'left-1-right-1 left-1-right-2'],
  ['0: 1, 2\n1: 0\n2: 0', '0-1 0-2', /adjacency list/],
  ['node,n1,n2\n0,1,2\n1,0,3\n2,0,3\n3,1,2', '0-1 0-2 1-3 2-3', /adjacency list/],
  ['New York,Chicago\nChicago,"Gary, IN"', 'Chicago-Gary, IN Chicago-New York'],
  ['Room #4,Hall # 10 Gb/s\nHall,Room #5', 'Hall-Room #4 Hall-Room #5'],
  ['1.0e+00 1.0e+01\n1.0e+01 2.0e+00', '1-10 2-10'],
  ['node1,node2,node3\n0,1,0\n1,0,1\n0,1,0', 'node1-node2 node2-node3'],
  ['Oslo lima\nlima oslo', 'Oslo-lima lima-oslo', /look alike.*"Oslo" and "oslo"/],
  ['a \u00e9\nb e\u0301', 'a-é b-é'],
  ['Site,A,B,C\na,0,1,0\nb,1,0,1\nc,0,1,0', 'a-b b-c'],
  ['c,b,a,site\n0,1,0,a\n1,0,1,b\n0,1,0,c', 'a-b b-c'],
  [',site,a,b,c\n0,c,0,1,0\n1,a,0,1,0\n2,b,1,0,1', 'a-b b-c'],
  ['index,node,5,6,7\n0,5,0,1,0\n1,6,1,0,1\n2,7,0,1,0', '5-6 6-7'],
  [',0,1,2\na,0,1,0\nb,1,0,1\nc,0,1,0', 'a-b b-c'],
  [',0,1,2\n0.0,0,1,0\n1.0,1,0,1\n2.0,0,1,0', '0.0-1.0 1.0-2.0'],
  [',,0\n0,1,1\n0,2,0\n1,2,1', '0-1 1-2', /weight of 0/],
  ['0:1:3\n1:2\n2:3\n3', '0-1 0-3 1-2 2-3', /adjacency list/],
  ['0:1,3\n1:2\n2:3', '0-1 0-3 1-2 2-3', /adjacency list/],
  ["a: ['b', 'c']\nb: ['a']\nc: []", 'a-b a-c', /adjacency list/],
  ['a:80 b:80\nb:80 c:80', 'a:80-b:80 b:80-c:80'],
  ['u v\nv w', 'u-v v-w'],
  ['left,right\n1,2\n2,3', '1-2 2-3'],
  ['Links\n\nfrom,to\na,b', 'a-b', /line 1 as a title/],
  ['1 2 1\n2 3 1\n3 4 1', '1-2 2-3 3-4', /not used/],
  ['0 1\n2 0', '0-1 0-2'],
  ['0 1\n1 2\n2 0', '0-1 0-2 1-2'],
  ['a b\nb c 2.5', 'a-b b-c', /not used/],
  ['007 7\n7 08', '007-7 7-08'],
  ['0,1,0\n1,0,1\n0,1,0', '0-1 1-2'],
  ['0 2.5 0\n2.5 0 4\n0 4 0', '0-1 1-2', /not used/],
  ['0,1,2\n0,1,0\n1,0,1\n0,1,0', '0-1 1-2'],
  ['a,b,c\n0,1,0\n1,0,1\n0,1,0', 'a-b b-c'],
  ['a,0,1,0\nb,1,0,1\nc,0,1,0', 'a-b b-c'],
  ['a b c\na 0 1 0\nb 1 0 1\nc 0 1 0', 'a-b b-c'],
  ['site,a,b,c\nc,0,1,0\na,0,1,0\nb,1,0,1', 'a-b b-c'],
  [gml('node [ id 0 label "R&#38;D" ] node [ id 1 label "a ] #b" ]'), 'R&D-a ] #b', /not used/],
  [gml('node [ id 0 label "x" ] node [ id 1 label "x" ]'), '0-1', /share a label \(x\)/],
  [graphml(twoNodes.replace('/>', '><data key="k">A</data></node>')), 'a-b', /no label for b/],
  [
    gml('node [ id 0 label "G&#xF6;ta" ] node [ id 1 label "Z&uuml;rich &x;" ]'),
    'Göta-Zürich &x;',
    /not used/,
  ],
  ['(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}', '0,0-0,1 0,0-1,0'],
  ['(0, 0),(1, 0),2.5\n(1, 0),(1, 1),1', '0,0-1,0 1,0-1,1', /not used/],
  ["((0, 1), 'a') ((0, 1), 'b')", '0,1,a-0,1,b'],
  ['% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2', 'left-1-right-1 left-1-right-2 left-2-right-2'],
  ['% sym positive\n1 2 1 7\n2 3 1 8\n3 4 1 9\n4 5 1 9', '1-2 2-3 3-4 4-5', /not used/],
  ['"","V1","V2"\n"1",7,8\n"2",8,9', '7-8 8-9'],
  ['"from" "to"\n"1" 7 8\n"2" 8 9\n"3" 9 6', '6-9 7-8 8-9'],
  [',0,1\n0,a,b\n1,b,c\n2,c,d', 'a-b b-c c-d'],
  ['"","V1","V2","V3"\n"1",FALSE,TRUE,FALSE\n"2",TRUE,FALSE,TRUE\n"3",FALSE,TRUE,FALSE', '1-2 2-3'],
  ['False,True,False\nTrue,False,True\nFalse,True,False', '0-1 1-2'],
  ['0 1 3\n1 0 2\n2 1 3\n3 2 0', '0-1 0-3 1-2 2-3', /adjacency list/],
  ['# networkx\n0 1 2\n1 2\n2', '0-1 0-2 1-2', /adjacency list/],
  ['a: b c\nb: d', 'a-b a-c b-d', /adjacency list/],
  ['1 2 1\n2 3 1\n3 1 1', '1-2 1-3 2-3', /not used/],
  ['a,#b\n#b,c\n#x,y', '#b-a #b-c'],
  ['graph { a -- b [color=red] [style=bold]; a\n[shape=box] }', 'a-b'],
  ['graph { a -- { b [color=red] c } }', 'a-b a-c'],
  [
    'graph "x" + "y" { a, b -- /* ? */ "c" + "d" -- subgraph s { e } rank = same }',
    'a-cd b-cd cd-e',
  ],
  ['graph { subgraph s { a }; b -- subgraph s { c }; b [label=<<b>x</b>>] }', 'a-b b-c'],
  [market('coordinate unsigned-integer symmetric', '3 3 2\n2 1 1\n3 2 1'), '1-2 2-3'],
  [market('array integer skew-symmetric', '3 3\n1\n0\n1'), '1-2 2-3'],
  ['*Vertices 3\n1 "a b" 0.1 0.2\n2 c\n3 d\n*Edgeslist\n2 1 3', 'a b-c c-d'],
  ['*Network n\n*Vertices 3\n*Matrix\n0 1 0\n1 0 1\n0 1 0', '1-2 2-3'],
  ['graph { a -- { b c }; subgraph s { c -- d:n } }', 'a-b a-c c-d'],
  ['digraph { edge [dir=none]; 1 [label="x"]; 2 [label="y\\nz"]; 1 -> 2 }', 'x-y z'],
  [market('array real symmetric', '3 3\n0\n2\n0\n0\n1\n0'), '1-2 2-3', /not used/],
  [market('coordinate real general', '2 2 2\n1 2 1\n2 1 1'), '1-2'],
  ['{"nodes":[{"id":"a","x":NaN},{"id":"b"}],"links":[{"source":0,"target":1}]}', 'a-b'],
  ['{"nodes":[{"name":"a"},{"name":"b"}],"links":[{"source":"a","target":"b"}]}', 'a-b'],
  ['{"nodes":[{"id":[0,0]},{"id":[0,1]}],"edges":[{"source":[0,0],"target":[0,1]}]}', '0,0-0,1'],
])('reads %j', async (text, shown, note = /^$/) => {
  expect(await read(text)).toMatchObject({ shown, notes: expect.stringMatching(note) });
});

test('coordinates after the two ends are ignored', async () => {
  const [clean, located] = ['A,B\nB,C', 'city1,city2,lat,lon\nA,B,1.5,2\nB,C,2.5,3'];
  expect((await read(located)).shown).toBe((await read(clean)).shown);
});

test.each([
  ['', /no rows/],
  ['4 5 1\n1 2 5\n2 3 7\n3 4 9\n4 1 2\n1 3 8', /number of nodes and of edges/],
  ['4 5\n2 3 4\n1 3\n1 2 4\n1 3', /METIS/],
  ['0,0,1\n1,0,2\n2,1,2\n3,2,3', /may only number the rows/],
  ['1 -> 2\n2 -> 3\n3 -> 1\n3 -> 4', /"->" is no agent/],
  ['a-b\nb-c', /Separate the names by/],
  ['0 2\n1 {}\n2 {}\n1 0\n2 0', /multiline adjacency list/],
  ['source,target', /no edge between/],
  ['a,\u001b[32mb', /cannot name an agent/],
  ['a b\nc\nb d', /line 2: an edge needs two names/],
  ['Boston Chicago\nNew York Chicago', /line 2: has 3 cells/],
  ['New York Chicago\nNew York Boston', /line 1: .*commas/],
  ['0 1 2\n1 5\n2', /topology\.format.*adjacency-list/],
  [',x,y\n0,1,2\n1,2,0\n2,3,1\n3,0,0', /positions, not edges/],
  ['u1,u2\na,b\nb,c', /leaves out u1, u2\. If its first row is a header/],
  ['a,b\nb,c\nd,e', /leaves out d, e\. Set topology.largestComponent/],
  ['id,x,y\n1,2,0\n2,3,5\n3,4,1\n4,1,1', /line 1: .*positions, not edges.*geometric/],
  ['Site,Lat,Lon\na,47.1,8.5\nb,46.2,6.1', /positions, not edges/],
  ['# Directed graph\n1 2\n2 1\n2 3', /1 one-way edge \(2 → 3\)/],
  ['Source,Target,Type\na,b,Directed', /a → b/],
  ['0,1,0,0\n1,0,x,0\n0,1,0,1\n0,0,1,0', /line 2: .*"x", not a number/],
  ['0,1,0,0,0\n1,0,1,0,0', /not a square matrix/],
  ['graph [\nnode [ id 0 ]\nnode [ id 1', /line 3: this \[ is never closed/],
  [gml('node [ id 0 ]'), /"1", which is no node's id/],
  [gml('node [ id 0 ] node [ id 0 ]'), /two nodes have the id "0"/],
  [gml('directed 1 node [ id 0 ] node [ id 1 ]'), /0 → 1.*symmetrize/],
  [graphml(twoNodes, 'directed'), /a → b/],
  [graphml(`${twoNodes}<node id="c"/>`), /leaves out c.*largestComponent/],
  [graphml('<node id="a"><graph/></node>'), /line 2: .*flat graph/],
  [graphml('<node id="a">'), /line \d: not valid XML/],
  ['graph {\na -> b }', /line 2: cannot be read as DOT/],
  ['graph { 1a -- b }', /"1a" needs quotes/],
  ['graph { a -- b }\ngraph { c -- d }', /line 2: .*one graph/],
  ['5 6\n1 2\n2 3\n3 4\n4 5\n5 1\n1 3', /line 1: .*number of nodes.*topology.header/],
  ['4 4 3\n0 1\n1 2\n2 3', /line 1: .*number of nodes/],
  ['4 3\n0 1 .5\n1 2 .5\n2 3 .5', /line 1: .*number of nodes/],
  [
    '0 1 2\n1 2 3\n2 3 0\n3 0 1',
    /edges with weights, or agents with their neighbours.*topology.format/,
  ],
  ['a,b,c\nb,c,d\nc,d,a', /topology.format/],
  ['*Vertices 2\n*Edges\n1 3', /line 3: "3" is not the number of a Pajek vertex/],
  ['*Vertices 2\n*Arcs\n1 2', /1 → 2/],
  [
    '<gexf><graph defaultedgetype="directed"><nodes><node id="a"/><node id="b"/></nodes><edges><edge source="a" target="b"/></edges></graph></gexf>',
    /a → b/,
  ],
  [market('coordinate pattern symmetric', '3 3 2\n2 1'), /promises 2 entries, but 1/],
  [market('coordinate pattern symmetric', '3 3 1\n0 1'), /line 3: .*from 1 to 3/],
  [market('coordinate pattern symmetric', '9999999999 9999999999 0'), /limit of 20,000/],
  ['{"nodes":[]}', /needs a list/],
])('refuses %j', async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('refuses an XML file past its limit, and DOT groups that make too many edges', async () => {
  await expect(read(graphml('<node id="a"/>'.repeat(1.2e6)))).rejects.toThrow(/limit of 16 MiB/);
  const group = `{ ${Array.from({ length: 9000 }, (_, k) => k).join(' ')} }`;
  await expect(read(`graph { ${group} -- ${group} }`)).rejects.toThrow(/limit of 500,000/);
});

test('names both causes at once, and the two settings mend them', async () => {
  const text = 'digraph { a -> b -> c -> b; x -> y -> x }';
  await expect(read(text)).rejects.toThrow(/a → b.*symmetrize.*x, y.*largestComponent/);
  const mended = await read(text, { symmetrize: true, largestComponent: true });
  expect(mended.shown).toBe('a-b b-c');
  expect(mended.notes).toMatch(/1 one-way edge.*left out x, y/);
});

test('settings overrule what would be told from the contents', async () => {
  expect((await read('left,right\na,b', { header: true })).shown).toBe('a-b');
  expect((await read('1 2 1 9\n2 3 1 9\n3 4 1 9\n4 5 1 9', { format: 'edges' })).edges.length).toBe(
    4,
  );
  expect((await read('3 2\n1 2 .5\n2 3 .5', { header: true })).shown).toBe('1-2 2-3');
  expect((await read('0 1 2\n1 3 4', { format: 'adjacency-list' })).shown).toBe('0-1 0-2 1-3 1-4');
  expect((await read('0 1 2\n1 3 4', { path: 'g.adjlist' })).shown).toBe('0-1 0-2 1-3 1-4');
  const labelled = gml('node [ id 0 label "x" ] node [ id 1 label "y" ]');
  expect((await read(labelled, { names: 'id' })).shown).toBe('0-1');
  await expect(read('a b', { names: 'label' })).rejects.toThrow(/no label for a, b/);
});

describe('positions', () => {
  test('any text gives finite positions or an InputError', () => {
    const pieces = [...',;\t\n "#-.012ab', 'x,y', 'lat', 'lon', 'id', 'NA', '1e999'];
    const check = (text, distance) => {
      try {
        expect(
          Object.values(place(text, { distance }).positions).flat().every(Number.isFinite),
        ).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    };
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40, size: 'max' });
    fc.assert(fc.property(text, fc.constantFrom(undefined, 'great-circle'), check), seeded(2000));
  });

  test("a comment may name the columns, and pandas' numbers are no position", () => {
    expect(place('# name lat lon\na 60 10', { distance: 'great-circle' }).positions).toEqual({
      a: [10, 60],
    });
    expect(() => place('0,1\n0.5,0.7\n0.2,0.3\n0.9,0.1')).toThrow(
      /could name or count the columns/,
    );
  });

  const place = (text, settings, notes = []) =>
    parsePositions(text, 'p', { kind: 'geometric', radius: 1, ...settings }, notes);

  test('come back under any delimiter, with or without a header', () => {
    const number = fc.double({ min: -1e6, max: 1e6, noNaN: true }).map((x) => x + 0);
    const points = fc.array(fc.tuple(number, number), { minLength: 1, maxLength: 9 });
    const check = (all, delimiter, headed) => {
      const rows = [...(headed ? [['ID', 'X', 'Y']] : []), ...all.map((point, k) => [k, ...point])];
      expect(place(lines(rows, (row) => row.join(delimiter))).positions).toEqual({ ...all });
    };
    fc.assert(fc.property(points, fc.constantFrom(...' ,;\t'), fc.boolean(), check), seeded(200));
  });

  test('are on the Earth where the columns say so', () => {
    expect(place('name,Latitude,Longitude,altitude\nBrest,48.4,-4.4,94')).toMatchObject({
      positions: { Brest: [-4.4, 48.4] },
      distance: 'great-circle',
    });
  });

  test('with no header are on the Earth only where a longitude shows itself, or the columns are named', () => {
    const earth = { distance: 'great-circle' };
    expect(() => place('a,60,10\nb,60,11', earth)).toThrow(
      /latitude from its longitude.*topology.columns/,
    );
    expect(place('a,60,10', { columns: ['name', 'lat', 'lon'] })).toEqual({
      kind: 'geometric',
      radius: 1,
      positions: { a: [10, 60] },
      ...earth,
    });
    for (const text of ['a,35,139\nb,1,2', 'a,139,35\nb,2,1'])
      expect(place(text, earth).positions).toEqual({ a: [139, 35], b: [2, 1] });
  });

  test("keep R's row names, and names that start with #", () => {
    expect(place('"x" "y"\n"1" 5 6\n"2" 7 8').positions).toEqual({ 1: [5, 6], 2: [7, 8] });
    expect(place('id,x,y\n#1,5,6\nb,7,8').positions).toEqual({ '#1': [5, 6], b: [7, 8] });
  });

  test.each([
    'moteid x_location y_location',
    'id,Location X (m),Location Y (m)',
    'id,posX,posY',
    'id,xcoord,ycoord',
    'id,Easting,Northing',
    'id,POINT_X,POINT_Y',
  ])('are found under %j', (header) => {
    const row = header.includes(',') ? '7,0.5,2' : '7 0.5 2';
    expect(place(`${header}\n${row}`).positions).toEqual({ 7: [0.5, 2] });
  });

  test.each([
    ['id,x_err,y_err,x,y,z_score\na,9,9,1,2,9', { a: [1, 2] }],
    ['id,x_m,y_m,z\na,1,2,3', { a: [1, 2, 3] }],
    ['site,gps_lat,gps_lon\na,60,10', { a: [10, 60] }],
    [',city,x,y\n0,a,1,2\n1,b,3,4', { a: [1, 2], b: [3, 4] }],
    [',type,x,y\n0,a,1,2\n1,a,3,4', { 0: [1, 2], 1: [3, 4] }],
    ['# id y x\n4 1 2\n2 3 4', { 4: [2, 1], 2: [4, 3] }],
    ['# x y positions\n1 5 6\n2 7 8', { 1: [5, 6], 2: [7, 8] }],
  ])('are read from %j', (text, positions) => expect(place(text).positions).toEqual(positions));

  test('that are missing are refused, or dropped on request', () => {
    const text = 'id,x,y\na,1,2\nb,,\nc,NA,1';
    expect(() => place(text)).toThrow(/line 3: it has 2 rows with no position \(b, c\).*drop/);
    expect(place(text, { missing: 'drop' }).positions).toEqual({ a: [1, 2] });
  });

  test.each([
    ['id,x,y\na,1,2\na,3,4', /line 3: "a" is on line 2 too/],
    ['id,x,y\na,1,2\nb,3,far', /line 3: "far" is not a number/],
    ['4 0 1\n2 5 3', /names or coordinates.*topology.columns/],
    ['id,x,y\na,1,2\nb,3,4\nTotal,4,6', /line 4: "Total" sums up/],
    ['id,x,y\n\u001b[32ma,1,2', /cannot name an agent/],
    [
      'id,x_start,y_start,x_end,y_end\na,1,2,3,4',
      /several sets.*columns: \["name", ?"x", ?"y", ?"other", ?"other"\]/,
    ],
    ['id,p,q\na,1,2', /no coordinates/],
    ['id,x,height\na,1,2', /no coordinates/],
  ])('are refused as %j', (text, message) => expect(() => place(text)).toThrow(message));
});
