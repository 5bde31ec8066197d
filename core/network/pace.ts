/** How long an agent's batches take. */
import { Random } from '../random.js';
import { drawDelay, meanDelay } from './delay.js';
import { inForce, type AgentConditions } from './link.js';
import type { ComputeTime } from './schema.js';

export const meanMsOf = (time: ComputeTime) => (typeof time === 'number' ? time : meanDelay(time));

export const isPaced = ({ pace }: AgentConditions) =>
  pace.some(({ computeMs }) => meanMsOf(computeMs) > 0);

/** One agent's seeded compute times, the same under both engines. */
export class Pace {
  private stream?: Random;
  /** The last batches: when they began, how many they are, and the mean of their law. */
  private sinceMs = 0;
  private batches = 0;
  private meanMs = 0;

  constructor(
    private phases: AgentConditions['pace'],
    private readonly seed: number,
    private readonly agent: number,
  ) {}

  /** Gives when some batches that begin at a moment are done. */
  after(fromMs: number, batches: number): number {
    let ms = fromMs;
    for (let i = 0; i < batches; i++) {
      const { computeMs } = inForce(this.phases, ms);
      if (typeof computeMs === 'number') ms += this.meanMs = computeMs;
      else {
        this.meanMs = meanDelay(computeMs);
        ms += drawDelay(computeMs, (this.stream ??= new Random([this.seed, 'pace', this.agent])));
      }
    }
    this.sinceMs = fromMs;
    this.batches = batches;
    return ms;
  }

  /** Gives when the last batches are done at the latest, since a live change to a faster pace cuts them short. */
  change(phases: AgentConditions['pace'], atMs: number): number {
    this.phases = phases;
    const meanMs = meanMsOf(inForce(phases, atMs).computeMs);
    return meanMs < this.meanMs ? Math.max(atMs, this.sinceMs + this.batches * meanMs) : Infinity;
  }
}
