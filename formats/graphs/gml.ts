import { decodeHTMLStrict } from 'entities/decode';
import { checkDeclared, emptyListing, fault, quoted, weightKey, weightOf } from './listing.js';
import type { Listing } from './listing.js';

/** GML is a list of keys, each with a value or another list. */
interface Entry {
  key: string;
  line: number;
  value: string | Entry[];
}

function entries(text: string, shown: string): Entry[] {
  const open: Entry[] = [{ key: '', line: 1, value: [] }];
  let key: string | undefined;
  let line = 1;
  for (const [token] of text.matchAll(/\n|#.*|"[^"]*"?|[[\]]|[^\s[\]"]+/g)) {
    if (token === '\n') line++;
    if (token === '\n' || token[0] === '#') continue;
    if (key === undefined) {
      if (token === ']' && open.length > 1) open.pop();
      else if (/^[a-z_]/i.test(token)) key = token.toLowerCase();
      else throw fault(shown, line, `GML needs a key here, not ${quoted(token)}.`);
      continue;
    }
    if (token === ']') throw fault(shown, line, `${quoted(key)} has no value.`);
    const entry: Entry = { key, line, value: token === '[' ? [] : token };
    (open.at(-1)!.value as Entry[]).push(entry);
    key = undefined;
    if (token === '[') open.push(entry);
    if (token[0] !== '"') continue;
    if (token.length < 2 || !token.endsWith('"')) {
      throw fault(shown, line, 'this quote is never closed.');
    }
    entry.value = decodeHTMLStrict(token.slice(1, -1));
    line += token.split('\n').length - 1;
  }
  if (open.length > 1) {
    throw fault(shown, open.at(-1)!.line, 'this [ is never closed. Is the file cut short?');
  }
  return open[0].value as Entry[];
}

export function readGml(text: string, shown: string): Listing {
  const graphs = entries(text, shown).filter((entry) => entry.key === 'graph');
  if (graphs.length !== 1) {
    throw fault(shown, graphs[1]?.line, `it must hold one "graph [ … ]", not ${graphs.length}.`);
  }
  const inside = ({ value }: Entry) => (Array.isArray(value) ? value : []);
  const field = (entry: Entry, key: string) => {
    const value = inside(entry).find((inner) => inner.key === key)?.value;
    return typeof value === 'string' ? value : undefined;
  };
  const needed = (entry: Entry, key: string) => {
    const value = field(entry, key);
    if (value === undefined) throw fault(shown, entry.line, `this ${entry.key} has no ${key}.`);
    return value;
  };
  const listing = emptyListing();
  const pairs = field(graphs[0], 'directed') === '1' ? listing.arcs : listing.edges;
  for (const entry of inside(graphs[0])) {
    if (entry.key === 'node') {
      const label = field(entry, 'label') ?? field(entry, 'name');
      listing.nodes.push({ id: needed(entry, 'id'), label });
    } else if (entry.key === 'edge') {
      const key = weightKey(inside(entry).map((inner) => inner.key)) ?? 'weight';
      pairs.push([needed(entry, 'source'), needed(entry, 'target'), weightOf(field(entry, key))]);
    }
  }
  checkDeclared(listing, shown);
  return listing;
}
