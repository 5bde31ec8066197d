/** The interface of algorithms, transforms, costs, data sources, metrics and compressors: the built-in ones and users' alike. */
import type { Compressor } from './compression/types.js';
import type { Metric } from './metrics/types.js';
import type { Cost } from './objectives/types.js';
import type { Parameter, Parameters, Values } from './parameters.js';
import type { Random } from './random.js';

export type { AgentPoint, EvaluatedPoint } from './metrics/types.js';
export { defineCompressor, type BitReader, type BitWriter } from './compression/types.js';
export * from './objectives/types.js';
export type { Compressor, Metric, Parameter, Parameters, Random, Values };
export { cos, exp, log, log1p, sin } from './math.js';
export { addScaled, dot, squaredDistance } from './vector.js';

export interface Neighbour {
  name: string;
  /** Its weight in `mix` on the whole topology: 0 if no arc leads from it to this agent. */
  weight: number;
  /** The edge's proximity bound, or Infinity without `proximity`. */
  gamma: number;
}

/** All that an algorithm sees. A vector holds every trial's coordinates, trial after trial. */
export interface AgentView {
  readonly name: string;
  readonly trials: number;
  readonly dimension: number;
  /** Counted from 0. */
  readonly iteration: number;
  /** This iteration's step. */
  readonly stepSize: number;
  /** In agent order. On a directed graph, all that it has an arc to or from. */
  readonly neighbours: readonly Neighbour[];
  /** The iterate. Update it in place. */
  readonly w: Float64Array;
  /**
   * The iterate of the round whose loss arrives now. Without `feedbackDelay` it is `w` itself or, for an
   * algorithm with handlers, the w with which this iteration began.
   */
  readonly played: Float64Array;
  /** Zeros, `width` for each trial; `dimension` by default. */
  vector(width?: number): Float64Array;
  /** On this round's data, at `played` by default. The next call overwrites it. */
  gradient(at?: Float64Array): Float64Array;
  /** w −= stepSize · gradient(), with the same bits and often in one pass. */
  descend(): void;
  /** Gives the next gradient in this iteration rows that none has read. */
  nextBatch(): void;
  /** The proximal step of `cost.l1` at this iteration's step size, in place. Without `l1` it does nothing. */
  prox(v: Float64Array): void;
  /** Projects on the experiment's `domain`, in place. */
  project(v: Float64Array): void;
  /** This agent's seeded generator for one trial. It is saved with the state. */
  random(trial: number): Random;
  /** The same, but seeded alike on every agent. */
  sharedRandom(trial: number): Random;
  /** Makes a curve: the mean over agents of the value that each logged last. */
  log(name: string, trial: number, value: number): void;
  /**
   * Sends a copy of `v` to the j-th neighbour's handler `on[kind]`. It arrives once, unless that neighbour is lost.
   * False, with nothing sent, if the neighbour is lost already, no arc leads to it, or this iteration has no links.
   */
  send(j: number, kind: string, v: Float64Array): boolean;
}

/** Each field is one vector for all neighbours, or a list with one for each. */
export type Fields = readonly (Float64Array | readonly Float64Array[])[];

/** Whether a trial's message goes to the j-th neighbour. */
export type Recipients = (j: number, trial: number) => boolean;

/** What an algorithm yields. Only one that is `selective` may give `to`. */
export type Message = Fields | { fields: Fields; to: Recipients };

/** What the yield gives back. It is valid until the next yield. */
export interface Received {
  /** out = Σ_l a_lk v_l over the agent and its neighbours. `out` may be the vector that was sent. */
  mix(out: Float64Array, field?: number): void;
  /** The same with the push weights, whose columns sum to 1: the sum over agents is kept. */
  push(out: Float64Array, field?: number): void;
  /** Whether a trial has a message of the j-th neighbour. Leave `trial` out only where all have the same links. */
  has(j: number, trial?: number): boolean;
  /** What `mix` weighs that message by in this iteration, or 0 if there is none. The rest of 1 is the agent's own. */
  weight(j: number, trial?: number): number;
  /** What the j-th neighbour sent. Do not write to it. */
  from(j: number, field?: number): Float64Array;
  /** How many rounds old the j-th neighbour's message is. If asynchronous, how often the agent has used it before. */
  age(j: number, trial?: number): number;
}

/** Everything that an algorithm keeps between iterations, so that it can be saved. */
export type State = Record<string, Float64Array | Float64Array[]>;

/** Coefficients of Ā, B² and C as polynomials in A, from the constant term up. */
export interface UnifiedForm {
  combine: number[];
  dual: number[];
  penalty: number[];
  /** It also holds where the agents start apart. */
  fromAnyStart?: boolean;
}

/** What an algorithm can need of the network, from the least to the most. */
export const NETWORK_NEEDS = ['any', 'balanced-on-average', 'balanced', 'undirected'] as const;
export type NetworkNeed = (typeof NETWORK_NEEDS)[number];

export interface Algorithm<P extends Parameters = Parameters, S extends State = State> {
  name: string;
  description: string;
  parameters?: P;
  /** The most times that an iteration yields. One that returns sooner skips the other exchanges. */
  exchanges: number | ((parameters: Values<P>, context: { proximity: boolean }) => number);
  /**
   * `balanced` is weights whose columns sum to 1, and `undirected` is the same undirected graph in every
   * iteration. On any other network it is refused. It is `undirected` by default.
   */
  network?: NetworkNeed;
  accepts?: {
    /**
     * `maxStaleness` and `linkDelay`. A neighbour's round −1 holds the starting point in its first
     * field and zeros in the rest.
     */
    staleness?: boolean;
    /**
     * Every algorithm takes `feedbackDelay`, but this one is online: its step defaults to T^(−1/2), and with
     * `proximity` it reports regret and discrepancy, for which its first field must be `played`.
     */
    feedbackDelay?: boolean;
    /** It calls `agent.project`. Any other is refused where the experiment has a `domain`. */
    domain?: boolean;
    /** `cost.l1`. Where this is unset, a plugin's algorithm must call `agent.prox` in its first iteration. */
    l1?: boolean;
    /** `neighbourTimeoutMs`: a neighbour may stay away, and come back with an older state. */
    absence?: boolean;
    /** `asynchronous`: each exchange uses the newest messages. A plugin accepts it unless this is false. */
    asynchrony?: boolean;
    /**
     * `compress`, which it accepts by default. False if it reads single neighbours' messages, `fine` if
     * it sums up the errors of its mixes, so that a coarse compressor makes it blow up, and `fixed-links`
     * if it stalls under compression where links change.
     */
    compression?: boolean | 'fine' | 'fixed-links';
  };
  /** Fields of the experiment that it cannot do without, each with the reason. */
  requires?: { domain?: string; proximity?: string };
  /** Why it refuses stale messages. */
  waitsBecause?: string;
  /**
   * What a hub outside the graph runs. The hub has no data and keeps nothing between iterations. It is
   * the one neighbour of every agent, hears them in even exchanges and is heard in odd ones. The agents
   * all start at the mean of their starts.
   */
  hub?: Pick<Algorithm<P, State>, 'init' | 'iterate'>;
  /** It calls `received.push`, so a field of one number is a weight, and is never compressed. */
  pushes?: boolean;
  /** It may yield `{ fields, to }`, to send to only some neighbours or in only some trials. */
  selective?: boolean;
  /**
   * It only mixes and pushes, and reads neither `agent.name` nor `agent.neighbours`. The simulator may then
   * give it all agents at once, as if they were further trials, which is faster.
   */
  stacks?: boolean;
  /** Each agent's cost weighs as much as its share of all iterations, and a summary gives those shares. */
  favoursFastAgents?: boolean;
  /** Where it has one, its MSD is predicted. */
  unified?(parameters: Values<P>): UnifiedForm;
  init(agent: AgentView, parameters: Values<P>): S;
  iterate(agent: AgentView, state: S, parameters: Values<P>): Generator<Message, void, Received>;
  /**
   * Handlers, by the `kind` of `agent.send`. Each acts when its message `v` comes from the j-th neighbour, while an
   * iteration takes its time. An algorithm with handlers is always asynchronous. `v` must not be kept or changed.
   */
  on?: Record<
    string,
    (agent: AgentView, state: S, j: number, v: Float64Array, parameters: Values<P>) => void
  >;
  /** The link to the j-th neighbour has broken or timed out, so what was under way on it will not arrive. */
  onLost?(agent: AgentView, state: S, j: number, parameters: Values<P>): void;
}

/** What a transform can need of a run. `core/experiment/check-options.ts` says what each one means. */
export const TRANSFORM_NEEDS = [
  'links',
  'mixing',
  'known arrivals',
  'steady copies',
  'smooth',
  'table',
  'row gradients',
] as const;
export type TransformNeed = (typeof TRANSFORM_NEEDS)[number];

/** One call of `mix` or `push`. */
export interface Combining {
  kind: 'mix' | 'push';
  exchange: number;
  field: number;
  /** The field as the algorithm yielded it. */
  own: Float64Array;
  received: Received;
}

/** Each changes a vector in place. */
export interface Hooks<V, S extends State = State> {
  /** The simulator makes one block of all agents only if the algorithm and all its transforms declare this. */
  stacks?: boolean;
  init?(agent: AgentView, parameters: V): S;
  /** Acts on each gradient that the algorithm takes. */
  gradient?(g: Float64Array, agent: AgentView, state: S, parameters: V): void;
  /** Acts on a copy of each vector that is about to be sent. The agent's own term in a mix is that copy too. */
  send?(
    v: Float64Array,
    agent: AgentView,
    state: S,
    parameters: V,
    place: { exchange: number; field: number },
  ): void;
  /** Acts on what `mix` or `push` has given, in an iteration that has links. */
  combine?(out: Float64Array, agent: AgentView, state: S, parameters: V, call: Combining): void;
}

/** An option for any algorithm, which an experiment lists under that algorithm's `transforms`. */
export interface Transform<
  P extends Parameters = Parameters,
  S extends State = State,
> extends Hooks<Values<P>, S> {
  name: string;
  description: string;
  parameters?: P;
  needs?: TransformNeed[];
}

export interface SourceContext {
  /** The agent's place among `agents` agents. */
  index: number;
  agents: number;
  /** This agent's stream for what is drawn once per experiment, such as its local model. */
  random: Random;
  /** `class` asks for targets of ±1. */
  target: 'number' | 'class' | 'none';
}

/** One agent's generated data. */
export interface Sampler {
  /** Writes one row at `at`. It may depend only on the round and on draws from `random`. */
  sample(rows: Float64Array, at: number, round: number, random: Random): void;
  /** The point that this agent should find, where there is one. */
  truth?: number[];
}

export interface DataSource<P extends Parameters = Parameters> {
  name: string;
  description: string;
  parameters?: P;
  /**
   * Its rows depend on the round, but over many rounds they make one fixed cost, as a repeating path
   * does. Any other source whose rows depend on the round has no w°.
   */
  periodic?: boolean;
  /** M, and the length of a row: M + 1 for a linear cost. */
  shape(parameters: Values<P>): { dimension: number; width: number };
  open(parameters: Values<P>, context: SourceContext): Sampler;
}

/** A plugin file's default export. */
export interface Plugin {
  algorithms?: Algorithm[];
  transforms?: Transform[];
  costs?: Cost[];
  sources?: DataSource[];
  metrics?: Metric[];
  compressors?: Compressor[];
}

// These infer the types of the parameters and the state inside a definition, then forget them.
export const defineAlgorithm = <P extends Parameters, S extends State>(it: Algorithm<P, S>) =>
  it as unknown as Algorithm;
export const defineTransform = <P extends Parameters, S extends State>(it: Transform<P, S>) =>
  it as unknown as Transform;
export const defineSource = <P extends Parameters>(it: DataSource<P>) =>
  it as unknown as DataSource;
export const defineMetric = (it: Metric) => it;
