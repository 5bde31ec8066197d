import { mean } from '../vector.js';
import { COUNTER } from './measurement.js';
import { noValues, type Sample } from './sample.js';

/** A run has diverged if it ends with this many times its first MSD, or with no w° its first loss. */
const RUNAWAY = 1e12;
const NOTHING = new Float64Array(0);
const NO_AGENTS = new Map<string, Float64Array>();

/** A run's samples so far, and the verdict on whether it has diverged. */
export class MetricHistory {
  /** Finite ones only. */
  readonly samples: Sample[] = [];
  /** The sample at which the run was seen to have blown up. It is in no curve. */
  blownUp?: Sample;
  /** `Sample.agents` of the newest sample: the older ones' are let go. */
  private latest = NO_AGENTS;

  constructor(
    private readonly agents: string[],
    private readonly trials: number,
    private readonly keepPositions: boolean,
  ) {}

  add(sample: Sample): void {
    if (sample.lives) {
      // Where agents come and go, time must not run backward.
      const counters = sample.counters.slice();
      const before = this.samples.at(-1)?.counters[COUNTER.seconds] ?? 0;
      counters[COUNTER.seconds] = Math.max(counters[COUNTER.seconds], before);
      sample = { ...sample, counters };
    }
    // A loss can overflow at an iterate that is still finite.
    const overflowed = sample.values.get('regret')?.some((loss) => !Number.isFinite(loss));
    if (sample.counters[COUNTER.divergedAt] > 0 || overflowed) {
      this.blownUp = sample;
      return;
    }
    this.latest = sample.agents;
    const positions = this.keepPositions ? sample.positions : NOTHING;
    this.samples.push({ ...sample, agents: NO_AGENTS, positions });
  }

  get withBlownUp(): Sample[] {
    return this.blownUp ? [...this.samples, this.blownUp] : this.samples;
  }

  /** Forgets all but the first `count` samples. */
  truncate(count: number): void {
    this.samples.splice(count);
    this.blownUp = undefined;
  }

  counter(name: keyof typeof COUNTER): number {
    return (this.blownUp ?? this.samples.at(-1))?.counters[COUNTER[name]] ?? 0;
  }

  /** Every curve that any sample has. */
  get names(): string[] {
    return [...new Set(this.samples.flatMap(({ values }) => [...values.keys()]))];
  }

  /** For each sample, a value for each trial. */
  byTrial(name: string): Float64Array[] {
    return this.samples.map(({ values }) => values.get(name) ?? noValues(this.trials));
  }

  /** For each agent at the newest sample, the mean over trials. */
  byAgent(name: string): number[] | undefined {
    const values = this.latest.get(name);
    const size = this.agents.length;
    return (
      values &&
      this.agents.map((_, k) => {
        let sum = 0;
        for (let trial = 0; trial < this.trials; trial++) sum += values[trial * size + k];
        return sum / this.trials;
      })
    );
  }

  /** Once the run has ended. `iterations` are the sampled ones. */
  divergence(iterations: number[]): string | undefined {
    if (this.blownUp) {
      const at = this.counter('divergedAt');
      return at > 0
        ? `agent ${this.agents[this.blownUp.culprit]} blew up at iteration ${at}`
        : `a loss or error was no longer finite at iteration ${iterations[this.samples.length]}`;
    }
    const name = this.names.includes('msd') ? 'msd' : 'loss';
    const curve = this.byTrial(name).map(mean);
    const limit = RUNAWAY * Math.max(1, Math.abs(curve[0]) || 0);
    if (!(curve.at(-1)! > limit)) return undefined;
    const from = iterations[curve.findIndex((value) => value > limit)];
    const errors = this.byAgent('msd');
    if (!errors) return `the loss ran away by iteration ${from}`;
    const worst = errors.indexOf(errors.reduce((a, b) => (b > a ? b : a), 0));
    return `the MSD ran away by iteration ${from}, and agent ${this.agents[worst]} ended farthest off`;
  }
}
