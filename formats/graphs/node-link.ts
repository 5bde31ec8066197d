import { messageOf } from '../../core/errors.js';
import { checkDeclared, emptyListing, fault, isWeightKey } from './listing.js';
import type { Listing, Pair } from './listing.js';

type Item = Record<string, unknown> | null;

/** networkx writes a tuple, such as a grid's (0, 1), as a list. */
function nameOf(value: unknown): string | undefined {
  if (Array.isArray(value)) return value.join(',');
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

function parseJson(text: string, shown: string): Item {
  try {
    // Python writes NaN and Infinity, which JSON does not have.
    const token = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN/g;
    return JSON.parse(text.replace(token, (found) => (found[0] === '"' ? found : 'null')));
  } catch (error) {
    throw fault(shown, undefined, `not valid JSON: ${messageOf(error)}`);
  }
}

export function readNodeLink(text: string, shown: string, directed?: boolean): Listing {
  const graph = parseJson(text, shown);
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
    listing.weighted ||= Object.keys(link ?? {}).some(isWeightKey);
    return ['source', 'target'].map((key) => {
      const end = link?.[key];
      const name = nameOf(end);
      if (name === undefined) throw fault(shown, undefined, `edge ${place + 1} has no ${key}.`);
      if (typeof end !== 'number') return byName.get(name) ?? name;
      return (byPlace && listing.nodes[end]?.id) || name;
    }) as Pair;
  });
  checkDeclared(listing, shown);
  return listing;
}
