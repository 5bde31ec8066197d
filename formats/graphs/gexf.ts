import { checkDeclared, emptyListing, weightOf, type Listing } from './listing.js';
import { childrenOf, xmlGraph } from './xml.js';

export function readGexf(text: string, shown: string): Listing {
  const { graph, needed } = xmlGraph(text, shown, 'GEXF');
  const all = (name: string) =>
    childrenOf(graph, `${name}s`).flatMap((list) => childrenOf(list, name));
  const listing = emptyListing();
  listing.nodes = all('node').map((node) => ({
    id: needed(node, 'id'),
    label: node.getAttribute('label') ?? undefined,
  }));
  for (const edge of all('edge')) {
    const type = edge.getAttribute('type') ?? graph.getAttribute('defaultedgetype');
    listing[type === 'directed' ? 'arcs' : 'edges'].push([
      needed(edge, 'source'),
      needed(edge, 'target'),
      weightOf(edge.getAttribute('weight')),
    ]);
  }
  checkDeclared(listing, shown);
  return listing;
}
