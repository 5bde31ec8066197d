import { decodeHTMLStrict } from 'entities/decode';
import { checkSize } from '../../core/graph/simple.js';
import { DotTokens } from './dot-tokens.js';
import { emptyListing, weightKey, weightOf, type Listing } from './listing.js';

const DEEPEST = 100;
/** The only attributes of an edge that count. */
const OF_EDGES = /^(dir|weight|value)$/i;

type Attributes = Map<string, string | undefined>;

/** A graph or subgraph: the nodes in it, and the attributes of edges that give none. */
interface Scope {
  nodes: Set<string>;
  defaults: Attributes;
  subgraphs: Map<string, Scope>;
  parent?: Scope;
  depth: number;
}

class DotReader {
  private readonly listing = emptyListing();
  private readonly labels = new Map<string, string | undefined>();
  private directed = false;

  constructor(
    private readonly text: string,
    private readonly tokens: DotTokens,
  ) {}

  read(): Listing {
    const { tokens } = this;
    tokens.accept('strict');
    this.directed = tokens.expect('graph', 'digraph').kind === 'digraph';
    if (tokens.next.kind === 'id') tokens.name();
    this.body({ nodes: new Set(), defaults: new Map(), subgraphs: new Map(), depth: 0 });
    tokens.accept(';');
    if (tokens.next.kind !== 'end')
      throw tokens.refusal('it must hold one graph, and nothing after it.');
    return { ...this.listing, nodes: [...this.labels].map(([id, label]) => ({ id, label })) };
  }

  private body(scope: Scope): void {
    const { tokens } = this;
    if (scope.depth > DEEPEST)
      throw tokens.refusal(`its subgraphs are nested more than ${DEEPEST} deep.`);
    tokens.expect('{');
    while (!tokens.accept('}')) {
      const defaults = tokens.accept('graph', 'node', 'edge');
      if (!defaults) this.statement(scope);
      else if (defaults.kind === 'edge')
        scope.defaults = new Map(
          [...scope.defaults, ...this.attributes()].filter(([key]) => OF_EDGES.test(key)),
        );
      else this.attributes();
      tokens.accept(';');
    }
  }

  /** Of any number of lists. A label in HTML is no name, and stands as undefined. */
  private attributes(): Attributes {
    const { tokens } = this;
    const all = new Map<string, string | undefined>();
    while (tokens.accept('[')) {
      while (!tokens.accept(']')) {
        const key = tokens.name();
        tokens.expect('=');
        const html = this.text[tokens.next.at] === '<';
        const value = tokens.name();
        all.set(key, html ? undefined : value);
        tokens.accept(',', ';');
      }
    }
    return all;
  }

  /** A subgraph that has the name of an earlier one goes on with it. */
  private subgraph(parent: Scope): Set<string> {
    const { tokens } = this;
    const name = tokens.accept('subgraph') && tokens.next.kind === 'id' ? tokens.name() : undefined;
    const { defaults, depth, subgraphs } = parent;
    const fresh = {
      nodes: new Set<string>(),
      defaults,
      subgraphs: new Map(),
      parent,
      depth: depth + 1,
    };
    const scope = (name && subgraphs.get(name)) || fresh;
    if (name) subgraphs.set(name, scope);
    this.body(scope);
    return scope.nodes;
  }

  /** Such as a, b:port, c. `first` has been read. */
  private nodeList(first: string, scope: Scope): string[] {
    const { tokens, labels } = this;
    const ids = [];
    for (
      let id: string | undefined = first;
      id !== undefined;
      id = tokens.accept(',') && tokens.name()
    ) {
      while (tokens.accept(':')) tokens.name();
      ids.push(id);
      if (!labels.has(id)) checkSize(labels.set(id, undefined).size, 0);
      for (let it: Scope | undefined = scope; it && !it.nodes.has(id); it = it.parent)
        it.nodes.add(id);
    }
    return ids;
  }

  private statement(scope: Scope): void {
    const { tokens } = this;
    const first = tokens.next.kind === 'id' ? tokens.name() : undefined;
    if (first !== undefined && tokens.accept('=')) return void tokens.name();
    const step = (id = tokens.next.kind === 'id' ? tokens.name() : undefined) =>
      id === undefined ? this.subgraph(scope) : this.nodeList(id, scope);
    const steps = [step(first)];
    while (tokens.accept(this.directed ? '->' : '--')) steps.push(step());
    const attributes = this.attributes();
    if (steps.length > 1) return this.addEdges(steps, new Map([...scope.defaults, ...attributes]));
    const label = attributes.get('label');
    if (label === undefined || first === undefined) return;
    for (const id of steps[0])
      this.labels.set(
        id,
        decodeHTMLStrict(label.replace(/\\N/g, () => id).replace(/\\[nlr]/g, ' ')),
      );
  }

  private addEdges(steps: (string[] | Set<string>)[], attributes: Attributes): void {
    const { listing } = this;
    const direction = attributes.get('dir') ?? 'forward';
    const weight = weightOf(attributes.get(weightKey([...attributes.keys()]) ?? 'weight'));
    const pairs = listing[this.directed && !/^(both|none)$/.test(direction) ? 'arcs' : 'edges'];
    const sizeOf = (step: (typeof steps)[number]) =>
      Array.isArray(step) ? step.length : step.size;
    for (let i = 1; i < steps.length; i++) {
      const count = sizeOf(steps[i - 1]) * sizeOf(steps[i]);
      // Each edge may be listed from both of its ends.
      checkSize(0, (pairs.length + count) / 2);
      for (const from of count > 0 ? steps[i - 1] : [])
        for (const to of steps[i])
          pairs.push(direction === 'back' ? [to, from, weight] : [from, to, weight]);
    }
  }
}

export const readDot = (text: string, shown: string): Listing =>
  new DotReader(text, new DotTokens(text, shown)).read();
