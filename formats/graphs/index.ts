import { InputError } from '../../core/errors.js';
import type { GraphFormat, TopologyOf } from '../../core/experiment/topology-schema.js';
import { fault, type Listing } from './listing.js';
import { readMatrixMarket } from './matrix-market.js';
import { readNodeLink } from './node-link.js';
import { readPajek } from './pajek.js';
import { settle } from './settle.js';
import { readTabular } from './tabular.js';

/** How each format starts, once comments are passed. Edge lists and matrices have no mark. */
const MARKS: [GraphFormat, RegExp][] = [
  ['gexf', /^(<[?!][^>]*>\s*)*<gexf\b/i],
  ['pajek', /^\*(vertices|network)\b/i],
  ['graphml', /^<[?!a-z]/i],
  ['node-link', /^[{[]/],
  ['gml', /^((creator|version)\s.*\n\s*){0,9}graph\s*\[/i],
  ['dot', /^(strict\s+)?(di)?graph\b\s*("[^"]*"|[^\s{]+)?\s*(\{|\/[/*]|\+\s*")/i],
];

/** An XML parser's tree takes many times the text's memory. */
const MOST_MIB: Partial<Record<GraphFormat, number>> = { graphml: 16, gexf: 16 };

function formatOf(text: string): GraphFormat | undefined {
  if (/^\s*%+MatrixMarket/i.test(text)) return 'matrix-market';
  const blank = /\s+|(#|%|\/\/).*|\/\*[^]*?\*\//y;
  let start = 0;
  while (blank.test(text)) start = blank.lastIndex;
  return MARKS.find(([, mark]) => mark.test(text.slice(start, start + 2000)))?.[0];
}

async function list(text: string, file: TopologyOf<'file'>, notes: string[]): Promise<Listing> {
  const format = file.format ?? formatOf(text);
  const most = (format && MOST_MIB[format]) ?? Infinity;
  if (text.length > most * 1024 * 1024) {
    const detail = `it is over the limit of ${most} MiB for ${format}. Save it as an edge list.`;
    throw fault(file.path, undefined, detail);
  }
  switch (format) {
    case 'graphml':
      return (await import('./graphml.js')).readGraphml(text, file.path);
    case 'dot':
      return (await import('./dot.js')).readDot(text, file.path);
    case 'gml':
      return (await import('./gml.js')).readGml(text, file.path);
    case 'gexf':
      return (await import('./gexf.js')).readGexf(text, file.path);
    case 'pajek':
      return readPajek(text, file.path);
    case 'node-link':
      return readNodeLink(text, file.path, file.directed);
    case 'matrix-market':
      return readMatrixMarket(text, file.path);
    default:
      return readTabular(text, file, notes);
  }
}

/** The connected graph in a file's text, or an InputError that says why it is none. */
export async function parseGraph(
  text: string,
  file: TopologyOf<'file'>,
  notes: string[],
): Promise<TopologyOf<'edges'>> {
  if (file.directed && file.symmetrize)
    throw new InputError('give directed or symmetrize, not both.', 'topology.symmetrize');
  const listing = await list(text.replace(/\r\n?/g, '\n'), file, notes);
  const edges = settle(listing, file, notes);
  return { kind: 'edges', edges, source: file.path, ...(file.directed && { directed: true }) };
}
