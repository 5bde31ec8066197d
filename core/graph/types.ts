/** A connected graph. Agents are known by their place in `agents`. */
export interface Graph {
  agents: string[];
  /** The pairs that a link joins, in either direction. Each once, as [lower, higher], in ascending order. */
  edges: [number, number][];
  /** For each agent, in ascending order. */
  neighbours: number[][];
  /** Only if it is directed: each as [from, to], in ascending order. */
  arcs?: [number, number][];
  /** Where the topology has a geometry: for drawing only. */
  positions?: number[][];
}

/** The mixing matrix A, stored by the graph's edges. It is symmetric unless the graph is directed. */
export interface Weights {
  /** a_kk. */
  self: number[];
  /** a_kl, in the order of `Graph.neighbours`. */
  neighbours: number[][];
}

export interface Spectrum {
  lambda2: number;
  lambdaMin: number;
  /** max(λ₂, −λ_min). */
  mixingRate: number;
}

/** A graph with its checked weights. A directed one has no real eigenvalues. Plain JSON. */
export interface WeightedGraph extends Graph, Record<keyof Spectrum, number | null> {
  weights: Weights;
  /** What was merged, dropped or redrawn. */
  notes: string[];
}
