import { messageOf } from '../../core/errors.js';
import { checkDeclared, emptyListing, fault, weightKey, weightOf } from './listing.js';
import type { Edge, Listing } from './listing.js';
import type { Grid } from './matrix.js';

type Item = Record<string, unknown> | null;

/** networkx writes a tuple, such as a grid's (0, 1), as a list. */
function nameOf(value: unknown): string | undefined {
  if (Array.isArray(value)) return value.join(',');
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

function parseJson(text: string, shown: string): unknown {
  try {
    // Python writes NaN and Infinity, which JSON does not have.
    const token = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN/g;
    return JSON.parse(text.replace(token, (found) => (found[0] === '"' ? found : 'null')));
  } catch (error) {
    throw fault(shown, undefined, `not valid JSON: ${messageOf(error)}`);
  }
}

/** A list of rows of numbers, as NumPy's tolist() gives it. A null is no number. */
export function readJsonRows(text: string, shown: string): Grid {
  const rows = parseJson(text, shown) as unknown[][];
  const isRow = (row: unknown) =>
    Array.isArray(row) &&
    row.length > 0 &&
    row.length === rows[0].length &&
    row.every((cell) => cell === null || ['number', 'boolean'].includes(typeof cell));
  if (!rows.every(isRow))
    throw fault(shown, undefined, 'its rows must be lists of numbers, all of one length.');
  return rows.map((row) => row.map((cell) => Number(cell ?? NaN)));
}

export function readNodeLink(text: string, shown: string, directed?: boolean): Listing {
  const graph = parseJson(text, shown) as Item;
  const [nodes, links] = [graph?.nodes, graph?.edges ?? graph?.links];
  if (!Array.isArray(nodes) || !Array.isArray(links)) {
    const detail = 'node-link JSON needs a list "nodes", and a list "edges" or "links".';
    throw fault(shown, undefined, detail);
  }
  const listing = emptyListing();
  listing.nodes = nodes.map((node: Item, place) => ({
    id: nameOf(node?.id) ?? nameOf(node) ?? String(place),
    label: nameOf(node?.label ?? node?.name),
  }));
  // D3 and networkx 1 give an edge's ends as places in the list of nodes.
  const byPlace = nodes.every((node: Item) => typeof node?.id === 'string' && !/^\d/.test(node.id));
  // D3 may also name the ends of nodes that have a name and no id.
  const byName = new Map(
    listing.nodes.filter((_, k) => nodes[k]?.id === undefined).map((it) => [it.label, it.id]),
  );
  listing[(graph!.directed ?? directed) ? 'arcs' : 'edges'] = links.map((link: Item, place) => {
    const [from, to] = ['source', 'target'].map((key) => {
      const end = link?.[key];
      const name = nameOf(end);
      if (name === undefined) throw fault(shown, undefined, `edge ${place + 1} has no ${key}.`);
      if (typeof end !== 'number') return byName.get(name) ?? name;
      return (byPlace && listing.nodes[end]?.id) || name;
    });
    return [from, to, weightOf(link![weightKey(Object.keys(link!)) ?? 'weight'])] as Edge;
  });
  checkDeclared(listing, shown);
  return listing;
}
