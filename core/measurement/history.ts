import { mean } from '../vector.js';
import { COUNTER, SPENT } from './measurement.js';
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
  /** In an asynchronous run, by agent and incarnation: the last that is known of `Sample.spent`. */
  spent: (number[] | null)[][] = [];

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
      if (sample.spent) this.addUp(sample);
    }
    // A loss can overflow at an iterate that is still finite.
    const overflowed = sample.values.get('regret')?.some((loss) => !Number.isFinite(loss));
    if (sample.counters[COUNTER.divergedAt] > 0 || overflowed) {
      this.blownUp = sample;
      return;
    }
    // An agent that is ahead may have blown up already, which a later sample shows.
    const ahead = sample.standing?.counters[COUNTER.divergedAt] === 0 ? sample.standing : undefined;
    const standing = ahead && { ...ahead, agents: NO_AGENTS, positions: NOTHING };
    const positions = this.keepPositions ? sample.positions : NOTHING;
    this.latest = (ahead ?? sample).agents;
    this.samples.push({ ...sample, agents: NO_AGENTS, positions, standing });
  }

  /** What an agent has spent stays spent while it is absent, and after it has gone back to a checkpoint. */
  private addUp(sample: Sample): void {
    const { lives, spent, counters } = sample;
    const width = 1 + SPENT.length;
    const totals = new Float64Array(width);
    lives!.forEach((life, k) => {
      const own = (this.spent[k] ??= []);
      if (life >= 0) own[life] ??= [];
      for (let i = 0; i < width && life >= 0; i++) own[life]![i] = spent![k * width + i];
      for (const each of own) for (let i = 0; i < width && each; i++) totals[i] += each[i];
    });
    SPENT.forEach((place, i) => (counters[place] = totals[i + 1]));
    sample.iterations = totals[0] / lives!.length;
    sample.spent = undefined;
  }

  /** The iterations that each agent of an asynchronous run has made. */
  get made(): number[] {
    return this.agents.map(
      (_, k) => this.spent[k]?.reduce((sum, it) => sum + (it?.[0] ?? 0), 0) ?? 0,
    );
  }

  /** The same with other samples. */
  with(samples: Sample[]): MetricHistory {
    return Object.assign(new MetricHistory([], 0, false), this, { samples });
  }

  get withBlownUp(): Sample[] {
    return this.blownUp ? [...this.samples, this.blownUp] : this.samples;
  }

  /** Forgets all but the first `count` samples, and all that those have of later iterations than the next one's. */
  truncate(count: number): void {
    this.samples.splice(count);
    this.samples.forEach((sample, i) => {
      if (sample.standing?.leads.some((lead) => i + lead > count)) sample.standing = undefined;
    });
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

  /** Once the run has ended. */
  divergence(iterationOf: (sample: number) => number): string | undefined {
    if (this.blownUp) {
      const at = this.counter('divergedAt');
      return at > 0
        ? `agent ${this.agents[this.blownUp.culprit]} blew up at iteration ${at}`
        : `a loss or error was no longer finite at iteration ${Math.round(iterationOf(this.samples.length))}`;
    }
    const name = this.names.includes('msd') ? 'msd' : 'loss';
    const curve = this.byTrial(name).map(mean);
    const limit = RUNAWAY * Math.max(1, Math.abs(curve[0]) || 0);
    if (!(curve.at(-1)! > limit)) return undefined;
    const from = Math.round(iterationOf(curve.findIndex((value) => value > limit)));
    const errors = this.byAgent('msd');
    if (!errors) return `the loss ran away by iteration ${from}`;
    const worst = errors.indexOf(errors.reduce((a, b) => (b > a ? b : a), 0));
    return `the MSD ran away by iteration ${from}, and agent ${this.agents[worst]} ended farthest off`;
  }
}
