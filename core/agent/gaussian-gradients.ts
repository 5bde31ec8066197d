import { Workspace } from '../kernels/workspace.js';
import type { Objective } from '../objectives/objective.js';
import { Random } from '../random.js';
import type { Gradients } from './gradients.js';
import { trialKeys, type RunSettings, type Trials } from './settings.js';

/** This bounds one iteration's rows, since WebAssembly's memory must hold them. */
const MOST_NUMBERS = 2 ** 25;

/**
 * All agents' iterates, their rows of `linear-model` and their gradients, where the kernels reach them.
 * It gives the bits of a BatchSampler for each agent.
 */
export class GaussianGradients implements Gradients {
  readonly depth = 1;
  readonly w: Float64Array;
  extraBatches = 0;
  private readonly workspace = new Workspace();
  /** The rows for each point, or 0 for the whole cost. */
  private readonly batch: number;
  /** Where things stand in the workspace. */
  private readonly at: Record<'rows' | 'slopes' | 'laws' | 'streams' | 'w' | 'vector', number>;
  /** Points other than `w` go in here, and the gradients come out. */
  private readonly vector: Float64Array;
  private use: 'fresh' | 'read' | 'replace' = 'fresh';

  static serves({ batch, trials }: RunSettings, objectives: Objective[]): boolean {
    const [{ data, rowLoss, drift }] = objectives;
    const rows = objectives.length * trials * (batch === 'full' ? 1 : batch);
    return Boolean(data.gaussian && rowLoss.slopeAt) && !drift && rows * data.width <= MOST_NUMBERS;
  }

  constructor(
    { batch, seed }: RunSettings,
    private readonly objectives: Objective[],
    private readonly trials: Trials,
  ) {
    const { workspace } = this;
    const [{ dimension }] = objectives;
    const points = trials.count * objectives.length;
    this.batch = batch === 'full' ? 0 : batch;
    let end = 0;
    const room = (numbers: number) => (end += numbers) - numbers;
    const at = (this.at = {
      rows: room(points * this.batch * (dimension + 1)),
      slopes: room(points * this.batch),
      laws: room(objectives.length * (dimension + 1)),
      streams: room(2 * points),
      w: room(points * dimension),
      vector: room(points * dimension),
    });
    this.vector = workspace.reserve(end).numbers.subarray(at.vector, end);
    this.w = workspace.numbers.subarray(at.w, at.vector);
    if (this.batch === 0) return;
    objectives.forEach(({ data }, k) => {
      const law = at.laws + k * (dimension + 1);
      workspace.numbers.set(data.truth!, law);
      workspace.numbers[law + dimension] = data.gaussian!.noise;
      for (const [trial, key] of trialKeys(trials, seed, 'samples', k).entries())
        workspace.seed(at.streams + 2 * (k * trials.count + trial), new Random(key));
    });
  }

  get state() {
    return { streams: this.workspace.numbers.subarray(this.at.streams, this.at.w) };
  }

  advance(): boolean {
    const { workspace, at, objectives, trials, batch } = this;
    const [{ dimension, data }] = objectives;
    const sizes = [objectives.length, trials.count, batch, dimension] as const;
    if (batch > 0) workspace.drawRows(at.rows, at.streams, at.laws, sizes, data.gaussian!);
    this.use = 'fresh';
    return true;
  }

  nextBatch(): void {
    if (this.use === 'read') this.use = 'replace';
  }

  /** They are valid until the next call. */
  private gradientsAt(w: Float64Array): Float64Array {
    const { workspace, at, objectives, batch, vector } = this;
    const [{ dimension: n, rowLoss }] = objectives;
    const points = w.length / n;
    if (this.use === 'replace') {
      this.extraBatches++;
      this.advance();
    }
    this.use = 'read';
    if (batch === 0) {
      for (let i = 0; i < points; i++)
        objectives[Math.floor(i / this.trials.count)].wholeGradient(vector, w, i * n);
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
    this.gradientsAt(w);
    this.workspace.addScaled(this.at.w, scale, this.at.vector, w.length);
    return true;
  }

  absoluteSum(): number {
    return this.workspace.absoluteSum(this.at.w, this.w.length);
  }

  slotOf(): number {
    return 0;
  }
}
