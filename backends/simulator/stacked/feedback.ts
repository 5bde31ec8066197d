import { trialKeys, type RunSettings, type Trials } from '../../../core/agent/settings.js';
import type { Gradients } from '../../../core/agent/view.js';
import { Workspace } from '../../../core/kernels/workspace.js';
import type { Objective } from '../../../core/objectives/objective.js';
import { Random } from '../../../core/random.js';

/**
 * All agents' iterates, their rows of `linear-model` and their gradients, where the kernels reach them.
 * Their objectives differ only in their data.
 */
export class StackedFeedback implements Gradients {
  readonly depth = 1;
  readonly w: Float64Array;
  private readonly workspace = new Workspace();
  /** The rows for each point, or 0 for the whole cost. */
  private readonly batch: number;
  /** Where things stand in the workspace. */
  private readonly at: Record<'rows' | 'slopes' | 'laws' | 'streams' | 'w' | 'vector', number>;
  /** Points other than `w` go in here, and the gradients come out. */
  private readonly vector: Float64Array;

  constructor(
    { batch, seed }: RunSettings,
    private readonly objectives: Objective[],
    private readonly trials: Trials,
  ) {
    const { workspace } = this;
    const [agents, [{ dimension }]] = [objectives.length, objectives];
    const points = trials.count * agents;
    this.batch = batch === 'full' ? 0 : batch;
    let end = 0;
    const room = (numbers: number) => (end += numbers) - numbers;
    const at = (this.at = {
      rows: room(points * this.batch * (dimension + 1)),
      slopes: room(points * this.batch),
      laws: room(agents * (dimension + 1)),
      streams: room(2 * points),
      w: room(points * dimension),
      vector: room(points * dimension),
    });
    this.vector = workspace.reserve(end).numbers.subarray(at.vector, end);
    this.w = workspace.numbers.subarray(at.w, at.vector);
    for (const [k, { data }] of this.batch > 0 ? objectives.entries() : []) {
      const law = at.laws + k * (dimension + 1);
      workspace.numbers.set(data.truth!, law);
      workspace.numbers[law + dimension] = data.gaussian!.noise;
      for (const [trial, key] of trialKeys(trials, seed, 'samples', k).entries())
        workspace.seed(at.streams + 2 * (trial * agents + k), new Random(key));
    }
  }

  /** Moves on to the next round. */
  advance(): void {
    const { workspace, at, objectives, trials, batch } = this;
    const [{ dimension, data }] = objectives;
    const sizes = [objectives.length, trials.count, batch, dimension] as const;
    if (batch > 0) workspace.drawRows(at.rows, at.streams, at.laws, sizes, data.gaussian!);
  }

  /** They last until the next call. */
  private gradientsAt(w: Float64Array): Float64Array {
    const { workspace, at, objectives, batch, vector } = this;
    const [{ dimension: n, rowLoss }] = objectives;
    const points = w.length / n;
    if (batch === 0) {
      for (let i = 0; i < points; i++)
        objectives[i % objectives.length].wholeGradient(vector, w, i * n);
    } else {
      const { numbers } = workspace;
      if (w !== this.w) vector.set(w);
      workspace.predict(at.slopes, at.rows, w === this.w ? at.w : at.vector, [points, batch, n]);
      for (let i = at.slopes, y = at.rows + n; y < at.slopes; i++, y += n + 1)
        numbers[i] = rowLoss.slopeAt!(numbers[i], numbers[y]) / batch;
      workspace.sumRows(at.vector, at.rows, at.slopes, [points, batch, n]);
    }
    objectives[0].completeGradient(vector, w);
    return vector;
  }

  gradient(out: Float64Array, w: Float64Array): void {
    out.set(this.gradientsAt(w));
  }

  addGradient(w: Float64Array, scale: number): boolean {
    if (w !== this.w) return false;
    this.gradientsAt(w);
    this.workspace.addScaled(this.at.w, scale, this.at.vector, w.length);
    return true;
  }

  /** Σ |w_i|. */
  get size(): number {
    return this.workspace.absoluteSum(this.at.w, this.w.length);
  }

  slotOf = () => 0;

  nextBatch(): never {
    throw new Error('stacked agents have one batch in a round');
  }
}
