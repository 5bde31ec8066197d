import type { Element } from '@xmldom/xmldom';
import { checkDeclared, emptyListing, weightOf, type Listing } from './listing.js';
import { childrenOf, xmlGraph } from './xml.js';

export function readGraphml(text: string, shown: string): Listing {
  const { root, graph, needed } = xmlGraph(text, shown, 'GraphML');
  /** The keys that have the first of these names. networkx writes one for each type of value. */
  const keysOf = (owner: string, ...names: string[]) => {
    const keys = childrenOf(root, 'key').filter((key) =>
      [owner, 'all'].includes(key.getAttribute('for') ?? 'all'),
    );
    const called = (name: string) =>
      keys.filter((key) => key.getAttribute('attr.name')?.toLowerCase() === name);
    return names.map(called).find((found) => found.length > 0) ?? [];
  };
  const dataOf = (element: Element, keys: Element[]) =>
    childrenOf(element, 'data').find((data) =>
      keys.some((key) => key.getAttribute('id') === data.getAttribute('key')),
    );
  const labelKeys = keysOf('node', 'label', 'name');
  const weightKeys = keysOf('edge', 'weight', 'value');
  const [usualWeight] = weightKeys.flatMap((key) => childrenOf(key, 'default'));

  const listing = emptyListing();
  for (const node of childrenOf(graph, 'node')) {
    const label =
      dataOf(node, labelKeys) ??
      // yEd keeps the label among the node's graphics.
      node.getElementsByTagNameNS('*', 'NodeLabel')[0];
    listing.nodes.push({ id: needed(node, 'id'), label: label?.textContent ?? undefined });
  }
  const byDefault = String(graph.getAttribute('edgedefault') === 'directed');
  for (const edge of childrenOf(graph, 'edge')) {
    const directed = ['true', '1'].includes(edge.getAttribute('directed') ?? byDefault);
    const weight = weightOf((dataOf(edge, weightKeys) ?? usualWeight)?.textContent);
    listing[directed ? 'arcs' : 'edges'].push([
      needed(edge, 'source'),
      needed(edge, 'target'),
      weight,
    ]);
  }
  checkDeclared(listing, shown);
  return listing;
}
