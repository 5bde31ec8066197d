import { InputError } from '../errors.js';
import { listed, suggestion } from '../text.js';
import { arcTest } from './directed.js';
import type { Graph } from './types.js';

/** Finds the agents and edges that an experiment's overrides name. */
export class Names {
  private readonly places: Map<string, number>;
  private leads?: ReturnType<typeof arcTest>;

  constructor(private readonly graph: Graph) {
    this.places = new Map(graph.agents.map((name, k) => [name, k]));
  }

  agent(name: string, field: string): number {
    const k = this.places.get(name);
    if (k !== undefined) return k;
    const { agents } = this.graph;
    const near = name.length > 2 ? suggestion(name, agents) : '';
    throw new InputError(
      `there is no agent "${name}".${near} The agents are ${listed(agents)}.`,
      field,
    );
  }

  edge([a, b]: readonly string[], field: string): [number, number] {
    const [k, l] = [this.agent(a, field), this.agent(b, field)];
    const { neighbours, agents } = this.graph;
    if (neighbours[k].includes(l)) return [k, l];
    const known = listed(neighbours[k].map((it) => agents[it]));
    throw new InputError(
      `no edge joins ${a} and ${b}. The neighbours of ${a} are ${known}.`,
      field,
    );
  }

  /** One direction of an edge, which a directed graph need not have. */
  arc(ends: readonly string[], field: string): [number, number] {
    const [k, l] = this.edge(ends, field);
    if (!this.graph.arcs || (this.leads ??= arcTest(this.graph))(k, l)) return [k, l];
    throw new InputError(`no arc leads from ${ends[0]} to ${ends[1]}, only the other way.`, field);
  }
}
