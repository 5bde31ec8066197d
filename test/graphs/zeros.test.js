import { describe, expect, test } from 'vitest';
import { read } from './helpers.js';

const each = (edges, write) => edges.map(write).join('\n');
const nodes = (write) => each([1, 2, 3], write);

/** Each writes weighted edges between the agents 1, 2 and 3. */
const WRITERS = {
  'an edge list': (edges) => each(edges, (edge) => `${edge.join(' ')}\n`) + '1 1 1',
  'a table': (edges) => `km,to,Edge weight,from\n${each(edges, ([a, b, w]) => `0,${b},${w},${a}`)}`,
  "R's table": (edges) =>
    `"","Var1","Var2","value"\n${each(edges, (edge, i) => `"${i + 1}",${edge}`)}`,
  KONECT: (edges) => `% sym weighted\n${each(edges, (edge) => `${edge.join(' ')} 1700`)}`,
  networkx: (edges) =>
    each(edges, ([a, b, w]) => `${a} ${b} {'km': 0, 'weight': np.float64(${w})}`),
  GML: (edges) =>
    `graph [ ${nodes((k) => `node [ id ${k} ]`)}
    ${each(edges, ([a, b, w]) => `edge [ source ${a} target ${b} value 0 weight ${w} ]`)} ]`,
  GraphML: (edges) =>
    `<graphml><key id="i" for="edge" attr.name="weight"/><key id="f" for="edge" attr.name="weight"/>
    <graph>${nodes((k) => `<node id="${k}"/>`)}
    ${each(edges, ([a, b, w]) => `<edge source="${a}" target="${b}"><data key="f">${w}</data></edge>`)}
    </graph></graphml>`,
  GEXF: (edges) =>
    `<gexf><graph><nodes>${nodes((k) => `<node id="${k}"/>`)}</nodes><edges>
    ${each(edges, ([a, b, w]) => `<edge source="${a}" target="${b}" weight="${w}"/>`)}
    </edges></graph></gexf>`,
  DOT: (edges) => `graph { ${each(edges, ([a, b, w]) => `${a} -- ${b} [weight="${w}"]`)} }`,
  "DOT's defaults": (edges) =>
    `graph { ${each(edges, ([a, b, w]) => `edge [weight="${w}"] { ${a} -- ${b} }`)} }`,
  Pajek: (edges) => `*Vertices 3\n*Edges\n${each(edges, (edge) => edge.join(' '))}`,
  'node-link JSON': (edges) =>
    JSON.stringify({
      nodes: [1, 2, 3].map((id) => ({ id })),
      links: edges.map(([source, target, weight]) => ({ source, target, weight })),
    }),
};

// prettier-ignore
const triangle = (weight) => [[1, 2, 0.5], [1, 3, weight], [2, 3, -0.25]];

describe.each(Object.entries(WRITERS))('in %s', (_, write) => {
  test.each([0, 3e-17, -2e-9])(
    'a weight of %d is no edge, unless the user says so',
    async (zero) => {
      const text = write(triangle(zero));
      const { shown, notes } = await read(text);
      expect(shown).toBe('1-2 2-3');
      expect(notes).toMatch(/is no edge, which leaves out 1–3\. .*zeroBelow: 0/);
      expect((await read(text, { zeroBelow: 0 })).shown).toBe('1-2 1-3 2-3');
    },
  );

  test('an agent whose edges all weigh 0 is missed', async () => {
    const text = write([...triangle(0).slice(0, 2), [2, 3, 0]]);
    await expect(read(text)).rejects.toThrow(/disconnected.*leaves out 3\..*weight of 0/);
  });
});

test.each([
  ['.5 .5 3e-17\n.5 0 .5\n-1e-18 .5 .5', '0-1 1-2'],
  ['%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n2 1 .5\n3 1 3e-17\n3 2 .5', '1-2 2-3'],
  ['*Vertices 3\n*Matrix\n0 1 3e-17\n1 0 1\n3e-17 1 0', '1-2 2-3'],
  ['from,to,r,x\na,b,1,2\na,c,1,0\nb,c,1,5', 'a-b a-c b-c'],
  ['from,to,key\na,b,0\nb,c,0', 'a-b b-c'],
  ['from,to,km\na,a,0\na,b,2', 'a-b'],
  [
    `<graphml><key id="w" for="edge" attr.name="weight"><default>0</default></key><graph>
    <node id="a"/><node id="b"/><edge source="a" target="a"/>
    <edge source="a" target="b"><data key="w">2</data></edge></graph></graphml>`,
    'a-b',
  ],
  ['a b 2e-12\na c 1e-12\nb c 5e-12', 'a-b a-c b-c'],
  ['a b 1e12\na c 0.01\nb c 5', 'a-b a-c b-c'],
])('%j has the edges %s', async (text, shown) => expect((await read(text)).shown).toBe(shown));

test.each([
  ['a b 1\nb c 1e-5\na c 1e-7', /1e-7 may be a solver's zeros/],
  ['from,to,up\na,b,1\na,c,0\nb,c,1', /"up" may hold weights/],
  ['from,to,connected\na,b,TRUE\na,c,FALSE\nb,c,TRUE', /"connected" may hold weights/],
  ['"","Var1","Var2","Freq"\n"1",a,b,3\n"2",a,c,0\n"3",b,c,1', /"Freq" may hold weights/],
  ['from,to,affinity\na,b,0.5\na,c,3e-17\nb,c,0.25', /"affinity" may hold weights/],
])('%j gets one question, with both answers', async (text, question) => {
  const { message } = await read(text).catch((error) => error);
  expect(message).toMatch(question);
  const answers = [...message.matchAll(/zeroBelow: (.+?)`/g)].map((it) => Number(it[1]));
  const graphs = await Promise.all(answers.map((zeroBelow) => read(text, { zeroBelow })));
  expect(graphs.map(({ shown }) => shown)).toEqual(['a-b b-c', 'a-b a-c b-c']);
});

test('a large matrix that is full of noise is told what to do', async () => {
  const noise = Array.from({ length: 1002 }, () => Array(1002).fill(1e-17));
  await expect(read(noise)).rejects.toThrow(/solver's zeros.*set them to 0/);
});
