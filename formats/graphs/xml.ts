/** What GraphML and GEXF share. */
import { DOMParser, type Element } from '@xmldom/xmldom';
import { fault } from './listing.js';

function parseXml(text: string, shown: string) {
  let found: Error | undefined;
  const parser = new DOMParser({
    onError(level, message, context) {
      if (level === 'warning') return;
      found ??= fault(shown, context?.locator?.lineNumber, `not valid XML: ${message}`);
      throw found;
    },
  });
  try {
    return parser.parseFromString(text.replace(/^\s+(?=<\?xml)/, ''), 'text/xml');
  } catch (error) {
    throw found ?? error;
  }
}

export const childrenOf = (parent: Element, name: string) =>
  [...parent.childNodes].filter((child) => child.localName === name) as Element[];

/** The one flat <graph> of a document whose root is `format`, and a way to ask for attributes that it must have. */
export function xmlGraph(text: string, shown: string, format: 'GraphML' | 'GEXF') {
  const document = parseXml(text, shown);
  const all = (name: string) => [...document.getElementsByTagNameNS('*', name)];
  const root = document.documentElement;
  if (root?.localName !== format.toLowerCase()) {
    throw fault(shown, undefined, `it is XML that starts with <${root?.tagName}>, not ${format}.`);
  }
  const [graph, second] = all('graph');
  if (!graph) throw fault(shown, undefined, 'it has no <graph>.');
  const other = second ?? all('hyperedge')[0] ?? all('nodes')[1];
  if (other) {
    const detail = `this <${other.localName}> cannot be used: save one flat graph of plain edges.`;
    throw fault(shown, other.lineNumber, detail);
  }
  const needed = (element: Element, name: string) => {
    const value = element.getAttribute(name);
    if (value) return value;
    throw fault(shown, element.lineNumber, `this <${element.localName}> has no ${name}.`);
  };
  return { root, graph, needed };
}
