/** The format of a graph or matrix file that is text. */
import type { GraphFormat } from '../../../core/graph/schema.js';
import { fault } from '../../graphs/listing.js';
import { shellWord } from '../signatures.js';

/** How each format starts, once comments are passed. Edge lists and matrices have no mark. */
const MARKS: [GraphFormat, RegExp][] = [
  ['gexf', /^(<[?!][^>]*>\s*)*<gexf\b/i],
  ['pajek', /^\*(vertices|network)\b/i],
  ['graphml', /^<[?!a-z]/i],
  ['node-link', /^[{[]/],
  ['gml', /^((creator|version)\s.*\n\s*){0,9}graph\s*\[/i],
  ['dot', /^(strict\s+)?(di)?graph\b\s*("[^"]*"|[^\s{]+)?\s*(\{|\/[/*]|\+\s*")/i],
];

/** Each command is followed by the file's name. */
const python = (modules: string, code: string) =>
  `python -c "import sys, ${modules}; f = sys.argv[1]; ${code}"`;
const networkx = (graph: string) =>
  python('json, networkx as nx', `nx.write_graphml(${graph}, 'graph.graphml')`);
/** networkx reads only the size of a digraph6. The bits of its matrix follow, six in a byte. */
const DIGRAPH6 =
  "nx.DiGraph([divmod(i, n) for n, d in [nx.readwrite.graph6.data_to_n([c - 63 for c in open(f, 'rb').readline().strip().split(b'&')[1]])] for i in range(n * n) if d[i // 6] >> 5 - i % 6 & 1])";
const awk = (program: string) => `awk > graph.csv -v OFS=, ${program}`;

/** Formats that are not read, by their start or else by their extension. */
// prettier-ignore
const FOREIGN: { name: string; start?: RegExp; extension?: string; command: string }[] = [
  { name: 'sparse6', start: /^(>>sparse6<<|:[?-~]+\s*$)/, extension: 's6', command: networkx('nx.read_sparse6(f)') },
  { name: 'digraph6', start: /^(>>digraph6<<|&[?-~]+\s*$)/, extension: 'd6', command: networkx(DIGRAPH6) },
  { name: 'graph6', start: /^(>>graph6<<|([A-Z][?-~]+|[?-~]{60,})\s*$)/, extension: 'g6', command: networkx('nx.read_graph6(f)') },
  { name: "UCINET's DL", start: /^dl[\s,]+(n[rcm]?|format)\s*[=\s]\s*\w[^]*\b(data|labels)\b/i, command: python('igraph', "igraph.Graph.Read_DL(f).write_graphml('graph.graphml')") },
  { name: 'LEDA', start: /^LEDA\.GRAPH/, command: networkx('nx.read_leda(f)') },
  { name: 'DIMACS', start: /^(c\b.*\n\s*)*p +[a-z]+ +\d+ +\d+/, extension: 'dimacs|col|clq', command: awk(`'/^[ea] / { print $2, $3 }'`) },
  { name: 'LGL', extension: 'lgl', command: awk(`'/^#/ { from = $2; next } NF { print from, $1, (NF > 1 ? $2 : 1) }'`) },
  { name: "Cytoscape's SIF", extension: 'sif', command: awk(`-F '\\t' '{ if (NF < 2) n = split($0, w, " "); else n = split($0, w); for (i = 3; i <= n; i++) print w[1], w[i] }'`) },
  { name: 'the Trivial Graph Format', extension: 'tgf', command: awk(`'edges && NF { print $1, $2 } /^#/ { edges = 1 }'`) },
  { name: 'GDF', start: /^nodedef>/i, command: awk(`-F , 'edges && NF { print $1, $2 } /^edgedef>/ { edges = 1 }'`) },
  { name: "NetDraw's VNA", start: /^\*(node|tie) data/i, command: awk(`'/^\\*/ { ties = tolower($0) ~ /tie data/; next } ties && NF { print $1, $2 }'`) },
  { name: 'Tulip', start: /^\(tlp /, command: awk(`-F '[ \\t()]+' '/^[ \\t]*\\(edge [0-9]+ [0-9]/ { print $4, $5 }'`) },
  { name: 'Harwell-Boeing', start: /^.*\n[ \d]+\n[rpi][sur]a +\d+ +\d+ +\d/i, command: python('scipy.io as io', "io.mmwrite('graph.mtx', io.hb_read(f))") },
  { name: "Cytoscape's JSON", start: /^\{[^]*"elements":\s*\{/, command: networkx("nx.cytoscape_graph({'data': [], **json.load(open(f))})") },
  { name: 'a JSON mapping of neighbours', start: /^\{(?![^]*"(nodes|edges|links)")\s*"[^"]*":\s*\[\s*["\d]/, command: networkx('nx.Graph({k: list(map(str, v)) for k, v in json.load(open(f)).items()})') },
  { name: "networkx's adjacency JSON", start: /^\{[^]*"adjacency":\s*\[/, command: networkx('nx.adjacency_graph(json.load(open(f)))') },
];

/** Undefined for rows of cells. Refuses by its name a known format that is not read. */
export function sniffFormat(text: string, shown: string): GraphFormat | undefined {
  if (/^\s*%+MatrixMarket/i.test(text)) return 'matrix-market';
  const blank = /\s+|(#|%|\/\/).*|\/\*[^]*?\*\//y;
  let at = 0;
  while (blank.test(text)) at = blank.lastIndex;
  const head = text.slice(at, at + 2000);
  const ending = /\.(\w+)(\.gz|\.bz2)?$/.exec(shown.toLowerCase())?.[1] ?? '';
  const foreign = FOREIGN.find(
    (it) => it.extension?.split('|').includes(ending) || it.start?.test(head),
  );
  if (!foreign) return MARKS.find(([, mark]) => mark.test(head))?.[0];
  const advice = `Convert it with: ${foreign.command} ${shellWord(shown)}`;
  throw fault(shown, undefined, `its format is ${foreign.name}, which is not read. ${advice}`);
}
