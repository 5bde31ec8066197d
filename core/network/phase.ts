import { InputError } from '../errors.js';
import type { ComputeTime, Network } from './schema.js';
import type { Names } from '../graph/names.js';
import type { Graph } from '../graph/types.js';
import { mean } from '../vector.js';
import { meanDelay } from './delay.js';
import type { LinkPhase } from './link.js';
import { measuredDelays } from './measured.js';
import { paceOf, pacesOf } from './timeline.js';

type Override = Omit<Network['links'][number], 'between' | 'from' | 'to'>;

/** The conditions between two changes, checked against the graph. */
export class NetworkPhase {
  private readonly overrides = new Map<string, Override>();
  /** Of every link that has no conditions of its own. Unset where delays are measured. */
  readonly usual?: LinkPhase;
  private readonly measured?: (from: number, to: number) => number;

  constructor(
    readonly atMs: number,
    readonly network: Network,
    private readonly graph: Graph,
    names: Names,
  ) {
    const { delay, loss, bandwidthMbps, links } = network;
    if (delay.kind === 'file') {
      throw new InputError(
        'no file is read here: give its times as a matrix.',
        'network.delay.path',
      );
    }
    if (delay.kind === 'matrix') this.measured = measuredDelays(delay, graph.agents);
    else this.usual = { atMs, delay, loss, bandwidthMbps };
    links.forEach(({ between, from, to, ...override }, i) => {
      const field = `network.links.${i}`;
      const [k, l] = between ? names.edge(between, field) : names.arc([from!, to!], field);
      for (const key of between ? [`${k} ${l}`, `${l} ${k}`] : [`${k} ${l}`]) {
        this.overrides.set(key, { ...this.overrides.get(key), ...override });
      }
    });
    for (const name of Object.keys(pacesOf(network).agents))
      names.agent(name, 'network.computeMs.agents');
    // A time that was not measured is refused here, not in the middle of a run.
    if (this.measured) graph.neighbours.forEach((all, k) => all.forEach((l) => this.phase(k, l)));
  }

  phase(from: number, to: number): LinkPhase {
    const { network, measured } = this;
    const own = this.overrides.get(`${from} ${to}`);
    if (!own && this.usual) return this.usual;
    const general = () =>
      (measured
        ? { kind: 'constant', ms: measured(from, to) }
        : network.delay) as LinkPhase['delay'];
    return {
      atMs: this.atMs,
      delay: own?.delay ?? general(),
      loss: own?.loss ?? network.loss,
      bandwidthMbps: own?.bandwidthMbps ?? network.bandwidthMbps,
    };
  }

  /** Measured delays have no hub, so its link to an agent takes the mean of that agent's own. */
  withHub(k: number): LinkPhase {
    const { atMs, usual, network } = this;
    if (usual) return usual;
    const delays = this.graph.neighbours[k].map((l) => meanDelay(this.phase(k, l).delay));
    const delay = { kind: 'constant', ms: delays.length > 0 ? mean(delays) : 0 } as const;
    return { atMs, delay, loss: network.loss, bandwidthMbps: network.bandwidthMbps };
  }

  /** The directions that are cut, each as "from to". */
  cuts(): string[] {
    return [...this.overrides].filter(([, { cut }]) => cut).map(([key]) => key);
  }

  computeMs(k: number): ComputeTime {
    return paceOf(this.network, this.graph.agents[k]);
  }
}
