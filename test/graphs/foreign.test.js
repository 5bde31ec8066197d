import { expect, test } from 'vitest';
import { read } from './helpers.js';

test.each([
  ['graph6', '>>graph6<<Cl\n'],
  ['graph6', 'Cl\n'],
  ['graph6', 'Cl\nC~\n', 'all.g6.gz'],
  ['sparse6', ':Cda\n'],
  ['digraph6', '&DI?AO?\n'],
  ['UCINET', 'DL n=4\nformat = edgelist1\ndata:\n1 2\n'],
  ['UCINET', 'dl\nn = 2, format = fullmatrix\nlabels:\na,b\ndata:\n0 1\n1 0\n'],
  ['LEDA', '# a graph\nLEDA.GRAPH\nstring\nint\n-2\n'],
  ['DIMACS', 'c a graph\nc\np edge 2 1\ne 1 2\n'],
  ['LGL', '# a\nb\n', 'g.lgl'],
  ['SIF', 'a\tpp\tb\nb\tpp\tc\n', 'g.sif'],
  ['Trivial Graph Format', '1 a\n2 b\n#\n1 2\n', 'g.TGF'],
  ['GDF', 'nodedef>name VARCHAR\na\nb\nedgedef>node1 VARCHAR,node2 VARCHAR\na,b\n'],
  ['VNA', '*Node data\nID\na\nb\n*Tie data\nfrom to\na b\n'],
  ['Tulip', '(tlp "2.3"\n(nodes 0..1)\n(edge 0 0 1))'],
  ['Harwell-Boeing', 'Title   0\n   3   1   1   1\nRUA    2   2   2   0\n'],
  ['Cytoscape', '{"data": [], "elements": {"nodes": [], "edges": []}}'],
  ['adjacency JSON', '{"nodes": [{"id": 0}], "adjacency": [[]]}'],
  ['mapping of neighbours', '{"0": [1], "1": [0]}'],
])('%s is refused by its name, with the line that converts it', async (name, text, path = 'g') => {
  const message = new RegExp(`format is .*${name}.* Convert it with: (python|awk) .* ${path}$`);
  await expect(read(text, { path })).rejects.toThrow(message);
});

test("a file's name stays one word of that line", async () => {
  await expect(read('Cl', { path: '$(x) y.g6' })).rejects.toThrow(/ '\$\(x\) y\.g6'$/);
});

test('names that resemble the start of a format are agents', async () => {
  expect((await read('dl n\nn c\nc p')).shown).toBe('c-n c-p dl-n');
  expect((await read('a b', { path: 'g.sif', format: 'edges' })).shown).toBe('a-b');
});
