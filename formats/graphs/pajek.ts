import { checkSize } from '../../core/graph/simple.js';
import { emptyListing, fault, quoted, weightOf, type Listing } from './listing.js';

const wordsOf = (row: string) =>
  Array.from(row.matchAll(/"([^"]*)"|\S+/g), ([word, inQuotes]) => inQuotes ?? word);

/** Vertices are numbered from 1, and may have a label. */
export function readPajek(text: string, shown: string): Listing {
  const listing = emptyListing();
  const { nodes } = listing;
  let section = '';
  let matrixRow = 0;
  for (const [i, row] of text.split('\n').entries()) {
    const [first, ...rest] = wordsOf(row);
    if (first === undefined || /^\s*[%#]/.test(row)) continue;
    const refusal = (detail: string) => fault(shown, i + 1, detail);
    const vertex = (word = '') => {
      const node = /^\d+$/.test(word) ? nodes[Number(word) - 1] : undefined;
      if (node) return node;
      throw refusal(
        `${quoted(word)} is not the number of a Pajek vertex, from 1 to ${nodes.length}.`,
      );
    };
    const join = (from: string, to: string, weight = '1') => {
      listing[section.startsWith('*edges') ? 'edges' : 'arcs'].push([
        vertex(from).id,
        vertex(to).id,
        Number(weight) === 1 ? undefined : weightOf(weight),
      ]);
      checkSize(0, (listing.edges.length + listing.arcs.length) / 2);
    };
    if (/^\s*\*/.test(row)) {
      [section, matrixRow] = [first.toLowerCase(), 0];
      if (
        !/^\*(network|vertices|(edges|arcs)(list)?|matrix)$/.test(section) ||
        (section === '*vertices' && nodes.length > 0)
      )
        throw refusal(
          `${quoted(first)} cannot be used: save one Pajek network alone, as a .net file.`,
        );
      if (section !== '*vertices') continue;
      if (!/^\d+$/.test(rest[0] ?? '')) throw refusal('Pajek needs the number of vertices here.');
      checkSize(Number(rest[0]), 0);
      for (let k = 1; k <= Number(rest[0]); k++) nodes.push({ id: String(k) });
    } else if (section === '*vertices') vertex(first).label = rest[0];
    else if (section === '*edges' || section === '*arcs') join(first, rest[0], rest[1]);
    else if (section.endsWith('list')) for (const to of rest) join(first, to);
    else if (
      section === '*matrix' &&
      rest.length + 1 === nodes.length &&
      [first, ...rest].every((it) => Number.isFinite(Number(it)))
    ) {
      matrixRow++;
      [first, ...rest].forEach(
        (value, l) => Number(value) !== 0 && join(String(matrixRow), String(l + 1), value),
      );
    } else
      throw refusal(
        section === '*matrix'
          ? `a row of this Pajek matrix needs ${nodes.length} numbers.`
          : 'Pajek needs *Vertices first.',
      );
  }
  return listing;
}
