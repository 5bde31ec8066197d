import { InputError } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { truthOf } from '../tables/numbers.js';

export type Pair = [from: string, to: string];
export type Edge = [from: string, to: string, weight?: number];

/** A graph as its file lists it, before it is named, made simple and checked. */
export interface Listing {
  /** Where the format declares them. */
  nodes: { id: string; label?: string }[];
  edges: Edge[];
  /** Edges that go one way, unless the other way is listed too. */
  arcs: Edge[];
  /** Its edges carry numbers, which need not be weights. */
  numbered?: boolean;
  /** Its first edge joins two names seen nowhere else, so it may be a header. */
  strayFirst?: boolean;
}

export const emptyListing = (): Listing => ({ nodes: [], edges: [], arcs: [] });

export function fault(shown: string, line: number | undefined, detail: string): InputError {
  // It may quote names of any length.
  const brief = detail.length > 1000 ? `${detail.slice(0, 300)} … ${detail.slice(-300)}` : detail;
  return new InputError(`${shown}${line ? `, line ${line}` : ''}: ${brief}`);
}

export const quoted = (text: string) =>
  JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);

/** Of the attributes of an edge, the one that holds its weight. */
export const weightKey = (keys: string[]) =>
  keys.find((key) => /^weight$/i.test(key)) ?? keys.find((key) => /^value$/i.test(key));

/** Undefined for an attribute that is absent, or is no number. */
export function weightOf(value: unknown): number | undefined {
  const text = String(value).trim();
  const weight = truthOf(text) ?? (text === '' ? NaN : Number(text));
  return Number.isFinite(weight) ? weight : undefined;
}

/** In a format that declares its nodes, an edge to any other is a slip. */
export function checkDeclared({ nodes, edges, arcs }: Listing, shown: string): void {
  const ids = new Set<string>();
  for (const { id } of nodes) {
    if (ids.has(id)) throw fault(shown, undefined, `two nodes have the id ${quoted(id)}.`);
    ids.add(id);
  }
  for (const [from, to] of [...edges, ...arcs]) {
    const stray = [from, to].find((id) => !ids.has(id));
    if (stray === undefined) continue;
    const edge = `the edge from ${quoted(from)} to ${quoted(to)}`;
    throw fault(shown, undefined, `${edge} names ${quoted(stray)}, which is no node's id.`);
  }
}

/** Names are taken as written, so a slip in one makes another agent or site. */
export function noteLookalikes(names: string[], notes: string[]): void {
  const first = new Map<string, string>();
  const alike = names.flatMap((name) => {
    const key = name
      .normalize('NFKC')
      .toLowerCase()
      .replace(/\s|\.$/g, '');
    if (first.has(key)) return `${quoted(first.get(key)!)} and ${quoted(name)}`;
    first.set(key, name);
    return [];
  });
  if (alike.length > 0) notes.push(`These names look alike, and are kept apart: ${listed(alike)}.`);
}
