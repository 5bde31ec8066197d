import { InputError } from '../errors.js';
import type { WeightEntries } from './schema.js';
import { counted, listed } from '../text.js';
import { disconnection } from './simple.js';
import type { Graph, Spectrum } from './types.js';

/** Lets decimals such as 0.3333333333 stand for fractions. */
export const TOLERANCE = 1e-9;

/** In agent order, each row's entries by their columns. */
type Rows = Map<number, number>[];

function checkCount(rows: number, { agents }: Graph, owner = ''): void {
  if (rows === agents.length) return;
  const detail = `has ${counted(rows, 'row')}, but the graph has ${counted(agents.length, 'agent')}.`;
  throw new InputError(owner + detail, 'weights');
}

function rowsOfList(matrix: number[][], graph: Graph): Rows {
  const size = matrix.length;
  checkCount(size, graph);
  const short = matrix.findIndex((row) => row.length !== size);
  if (short < 0) return matrix.map((row) => new Map([...row.entries()].filter(([, a]) => a !== 0)));
  const detail = `has ${counted(matrix[short].length, 'number')}, and needs ${size}: one for each agent.`;
  throw new InputError(detail, `weights.${short}`);
}

/** The agent of each row. Labels that only count, as 0, 1, … and R's V1, V2, … do, leave agent order. */
function placesOf(labels: string[], { agents }: Graph, owner: string): number[] {
  const place = new Map(agents.map((name, k) => [name.normalize(), k]));
  const places = labels.map((label) => place.get(label.normalize()) ?? -1);
  const taken = new Set(places);
  const absent = agents.filter((_, k) => !taken.has(k));
  if (absent.length === 0) return places;
  const numbers = labels.map((label) => Number(label.replace(/^V/, '')));
  if (numbers[0] <= 1 && numbers.every((it, k) => it === numbers[0] + k)) return [...agents.keys()];
  const advice = "Label its rows with the agents' names, or leave them unlabelled in agent order.";
  const detail = `has no row for agent ${listed(absent)}. Its labels are ${listed(labels)}. ${advice}`;
  throw new InputError(owner + detail, 'weights');
}

function rowsOfEntries({ agents, entries, source }: WeightEntries, graph: Graph): Rows {
  const owner = source ? `${source} ` : '';
  checkCount(Array.isArray(agents) ? agents.length : agents, graph, owner);
  const places = Array.isArray(agents) ? placesOf(agents, graph, owner) : [...graph.agents.keys()];
  const rows: Rows = places.map(() => new Map());
  entries.forEach(([row, column, a], i) => {
    if (Math.max(row, column) >= places.length)
      throw new InputError(`needs places from 0 to ${places.length - 1}.`, `weights.entries.${i}`);
    if (a !== 0) rows[places[row]].set(places[column], a);
  });
  return rows;
}

/** Checks the user's matrix and returns its weights in the order of `graph.edges`. */
export function ownEdgeWeights(graph: Graph, matrix: number[][] | WeightEntries): number[] {
  const { agents } = graph;
  const isList = Array.isArray(matrix);
  const rows = isList ? rowsOfList(matrix, graph) : rowsOfEntries(matrix, graph);
  const at = (k: number, l: number) => rows[k].get(l) ?? 0;
  // Only a list has a field for each entry.
  const refusal = (detail: string, ...places: number[]) =>
    isList
      ? new InputError(detail, ['weights', ...places].join('.'))
      : new InputError(matrix.source ? `in ${matrix.source}, ${detail}` : detail, 'weights');
  rows.forEach((row, k) => {
    const neighbours = new Set(graph.neighbours[k]);
    for (const [l, a] of row) {
      const fault =
        Math.abs(a) > TOLERANCE && k !== l && !neighbours.has(l)
          ? `no edge joins agents ${agents[k]} and ${agents[l]}, so it must be 0`
          : Math.abs(a - at(l, k)) > TOLERANCE
            ? `the opposite weight is ${at(l, k)}: the matrix must be symmetric`
            : undefined;
      if (fault)
        throw refusal(`agent ${agents[k]}'s weight on ${agents[l]} is ${a}, but ${fault}.`, k, l);
    }
    const sum = [...row.values()].reduce((total, a) => total + a, 0);
    if (!(Math.abs(sum - 1) <= TOLERANCE)) {
      const shown = Number(sum.toPrecision(12));
      throw refusal(
        `agent ${agents[k]}'s row sums to ${shown}, and must sum to 1 within ${TOLERANCE}.`,
        k,
      );
    }
  });
  const weights = graph.edges.map(([k, l]) => (at(k, l) + at(l, k)) / 2);
  const ends = graph.edges.filter((_, i) => weights[i] !== 0).flat();
  const fault = disconnection({ agents, ends });
  if (fault) {
    throw new InputError(`they do not mix. Without the edges of weight 0, ${fault}.`, 'weights');
  }
  return weights;
}

/** The built-in rules mix on every connected graph; the user's own matrix may not. */
export function checkMixing({ lambda2, lambdaMin, mixingRate }: Spectrum): void {
  if (mixingRate < 1 - 1e-12) return;
  const shown = (value: number) => Number(value.toPrecision(6));
  const reason =
    lambda2 >= -lambdaMin
      ? `λ₂ is ${shown(lambda2)}, so the agents never come to agree`
      : `the smallest eigenvalue is ${shown(lambdaMin)}, so the agents' values swing for ever, ` +
        'as on a bipartite graph where no agent gives itself weight. Raise the diagonal, ' +
        'such as by (I + A) / 2';
  throw new InputError(
    `they do not mix: the mixing rate must be under 1, but ${reason}.`,
    'weights',
  );
}
