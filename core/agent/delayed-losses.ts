/** The losses that one trial of an agent meets in a run, drawn again for the comparator. */
import type { MaybeYield } from '../maybe-yield.js';
import type { Objective } from '../objectives/objective.js';
import { MeanLoss } from '../objectives/row-loss.js';
import type { Evaluation } from '../solvers/types.js';
import { BatchSampler } from './batch-sampler.js';
import { lastIteration, type RunSettings, type Neighbourhood } from './settings.js';

export class DelayedLosses {
  constructor(
    private readonly settings: RunSettings,
    private readonly neighbourhood: Pick<Neighbourhood, 'index' | 'name'>,
    private readonly objective: Objective,
    private readonly trial: number,
    private readonly maybeYield: MaybeYield,
  ) {}

  private async walk(visit: (sampler: BatchSampler, round: number) => void): Promise<void> {
    const { settings, objective } = this;
    const { data } = objective;
    const trials = { first: this.trial, count: 1 };
    const sampler = new BatchSampler({
      settings,
      neighbourhood: this.neighbourhood,
      objective,
      trials,
    });
    const batch = sampler.size;
    const stride = Math.ceil(20_000 / (Math.max(1, batch) * data.width * data.width));
    for (let round = 0; round < lastIteration(settings); round++) {
      while (!sampler.advance(round)) {
        const recorded = await data.stream!.wait(round * batch, batch);
        if (!recorded) throw new Error(`the stream's recorded rows end before round ${round}`);
      }
      visit(sampler, round);
      if (round % stride === 0) await this.maybeYield();
    }
  }

  /** Their mean at one point, with its derivatives. */
  async evaluate(w: Float64Array, hessian: boolean): Promise<Evaluation> {
    const { objective } = this;
    if (this.settings.batch === 'full') return objective.evaluate(w, hessian, this.maybeYield);
    const total = new MeanLoss(objective.rowLoss, w, hessian);
    await this.walk((sampler) => {
      const at = sampler.rowsAt(0);
      for (let row = 0; row < sampler.size; row++)
        total.add(sampler.rows, at + row * objective.data.width);
    });
    return objective.complete(total.mean(), w);
  }

  /** Their running sum at one point, at each sampled iteration. */
  async cumulative(w: Float64Array): Promise<Float64Array> {
    const { samples, batch } = this.settings;
    const sums = new Float64Array(samples.length);
    let [sum, loss, next] = [0, 0, 1];
    await this.walk((sampler, round) => {
      if (round === 0 || batch !== 'full') loss = sampler.loss(w, 0);
      sum += loss;
      if (round + 1 === samples[next]) sums[next++] = sum;
    });
    return sums;
  }
}
