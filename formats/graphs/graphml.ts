import { checkDeclared, emptyListing, isWeightKey, type Listing } from './listing.js';
import { childrenOf, xmlGraph } from './xml.js';

export function readGraphml(text: string, shown: string): Listing {
  const { root, graph, needed } = xmlGraph(text, shown, 'GraphML');
  const keys = childrenOf(root, 'key');
  const keyId = (owner: string, test: (name: string) => boolean) =>
    keys
      .filter((key) => [owner, 'all'].includes(key.getAttribute('for') ?? 'all'))
      .find((key) => test(key.getAttribute('attr.name')?.toLowerCase() ?? ''))
      ?.getAttribute('id');
  const labelKey = keyId('node', (it) => it === 'label') ?? keyId('node', (it) => it === 'name');

  const listing = emptyListing();
  listing.weighted = keyId('edge', isWeightKey) !== undefined;
  for (const node of childrenOf(graph, 'node')) {
    const label =
      childrenOf(node, 'data').find((data) => data.getAttribute('key') === labelKey) ??
      // yEd keeps the label among the node's graphics.
      node.getElementsByTagNameNS('*', 'NodeLabel')[0];
    listing.nodes.push({ id: needed(node, 'id'), label: label?.textContent ?? undefined });
  }
  const byDefault = String(graph.getAttribute('edgedefault') === 'directed');
  for (const edge of childrenOf(graph, 'edge')) {
    const directed = ['true', '1'].includes(edge.getAttribute('directed') ?? byDefault);
    listing[directed ? 'arcs' : 'edges'].push([needed(edge, 'source'), needed(edge, 'target')]);
  }
  checkDeclared(listing, shown);
  return listing;
}
