import { trialKeys, type RunSettings, type Trials } from '../../../core/agent/settings.js';
import type { Gradients } from '../../../core/agent/view.js';
import { Workspace } from '../../../core/kernels/workspace.js';
import type { Batch, Objective } from '../../../core/objectives/objective.js';
import { Random } from '../../../core/random.js';

/** All agents' rows of `linear-model`, and their gradients. Their objectives differ only in their data. */
export class StackedFeedback implements Gradients, Batch {
  readonly depth = 1;
  readonly size: number;
  readonly rows: Float64Array;
  private readonly workspace = new Workspace();
  /** The numbers in one agent's batch. */
  private readonly numbers: number;
  /** Where the agents' laws and the random streams stand, after the rows. */
  private readonly laws: number;
  private readonly streams: number;

  constructor(
    { batch, seed }: RunSettings,
    private readonly objectives: Objective[],
    private readonly trials: Trials,
  ) {
    const [agents, { width }] = [objectives.length, objectives[0].data];
    this.size = batch === 'full' ? 0 : batch;
    this.numbers = this.size * width;
    this.laws = trials.count * agents * this.numbers;
    this.streams = this.laws + agents * width;
    const { numbers } = this.workspace.reserve(this.streams + 2 * trials.count * agents);
    this.rows = numbers.subarray(0, this.laws);
    for (const [k, { data }] of this.size > 0 ? objectives.entries() : []) {
      numbers.set([...data.truth!, data.gaussian!.noise], this.laws + k * width);
      for (const [trial, key] of trialKeys(trials, seed, 'samples', k).entries())
        this.workspace.seed(this.streams + 2 * (trial * agents + k), new Random(key));
    }
  }

  /** Moves on to the next round. */
  advance(): void {
    const { workspace, streams, laws, objectives, trials, size } = this;
    const [{ dimension, data }] = objectives;
    const sizes = [objectives.length, trials.count, size, dimension] as const;
    if (size > 0) workspace.drawRows(0, streams, laws, sizes, data.gaussian!);
  }

  rowsAt(row: number): number {
    return row * this.numbers;
  }

  gradient(out: Float64Array, w: Float64Array): void {
    const { objectives } = this;
    const [first] = objectives;
    if (this.size > 0) return first.gradient(out, w, this);
    for (let row = 0, at = 0; at < w.length; row++, at += first.dimension)
      objectives[row % objectives.length].wholeGradient(out, w, at);
    first.completeGradient(out, w);
  }

  addGradient(w: Float64Array, scale: number): boolean {
    return this.size > 0 && this.objectives[0].addGradient(w, scale, this);
  }

  slotOf = () => 0;

  nextBatch(): never {
    throw new Error('stacked agents have one batch in a round');
  }
}
