/** The exact expected MSD of diffusion, where the weights are drawn anew in each iteration. */
import { Matrix, solve } from 'ml-matrix';
import type { MaybeYield } from '../maybe-yield.js';
import { scheduleIn } from '../schedule/phases.js';
import { factor } from '../solvers/cholesky.js';
import { gmres } from '../solvers/gmres.js';
import { inner, moved } from '../solvers/line-search.js';
import { addScaled, mean, meanOf } from '../vector.js';
import { total, type Split } from './mean.js';
import { problemOf, type Constants } from './problem.js';
import { RandomMixing } from './random-mixing.js';
import { NoConvergence, type Effort, type Recursion } from './recursion.js';
import type { TheoryInput } from './scope.js';

/** Averaging keeps every rounding error, so a curve under this share of its start is one. */
const ROUNDING = 1e-12;
const AVERAGING: Effort = { tolerance: 1e-10, work: 2e9 };

/** With e_k = w_k − w° and d_k = w_k° − w°, by pair of agents: E e_k·e_l, E e_k·d_l and d_k·d_l. */
interface Moments {
  errors: Float64Array;
  cross: Float64Array;
  models: Float64Array;
}

class RandomNetwork implements Recursion {
  readonly curvature: number;
  private readonly agents: number;

  constructor(
    private readonly mixing: RandomMixing,
    private readonly constants: Constants,
    private readonly start: Moments,
    private readonly maybeYield: MaybeYield,
  ) {
    this.curvature = constants.curvature;
    this.agents = mixing.agents;
  }

  /** The next `errors`: the part that is linear in these, and with `cross` also the rest. */
  private next(stepSize: number, errors: Float64Array, cross?: Float64Array): Float64Array {
    const { agents: n, start } = this;
    const { noiseFloors, noiseSlope, drift } = this.constants;
    const { models } = start;
    const pull = stepSize * this.curvature;
    const kept = 1 - pull;
    const y = new Float64Array(n * n);
    for (let k = 0; k < n; k++) {
      for (let l = 0, at = k * n; l < n; l++, at++) {
        // Rounding would otherwise grow a part that is not symmetric.
        y[at] = (kept * kept * (errors[at] + errors[l * n + k])) / 2;
        if (cross) y[at] += pull * (kept * (cross[at] + cross[l * n + k]) + pull * models[at]);
      }
      const own = k * n + k;
      const rest = cross ? noiseFloors[k] + noiseSlope * (models[own] - 2 * cross[own]) : 0;
      y[own] += stepSize * stepSize * (noiseSlope * errors[own] + rest);
    }
    const mixed = this.mixing.secondMoment(y);
    return cross && drift > 0 ? mixed.map((it) => it + drift) : mixed;
  }

  private split(errors: Float64Array): Split {
    const { agents: n } = this;
    let trace = 0;
    for (let k = 0; k < n; k++) trace += errors[k * n + k];
    const centroidError = Math.max(0, mean(errors));
    const disagreement = trace / n - centroidError;
    return { centroidError, disagreement: disagreement > 1e-14 * centroidError ? disagreement : 0 };
  }

  trajectory(stepSize: number, { tolerance, work }: Effort) {
    const { mixing, start } = this;
    const pull = stepSize * this.curvature;
    let { errors, cross } = start;
    const passed = [this.split(errors)];
    const floor = pull === 0 ? ROUNDING * total(passed[0]) : 0;
    const most = work / (mixing.work + 10_000);
    let still = false;
    const at = async (iteration: number) => {
      while (!still && passed.length <= iteration) {
        const last = total(passed.at(-1)!);
        if (passed.length > most || !isFinite(last) || last < floor) return undefined;
        errors = this.next(stepSize, errors, cross);
        cross = mixing.mean(cross.map((it, i) => it + pull * (start.models[i] - it)));
        const now = this.split(errors);
        const count = passed.push(now);
        const isNear = ({ centroidError, disagreement }: Split) =>
          Math.abs(centroidError - now.centroidError) + Math.abs(disagreement - now.disagreement) <=
          tolerance * total(now);
        const hadTime = count > 30 && (pull === 0 || count * pull >= 1);
        still = hadTime && [count >> 1, count - 2].every((i) => isNear(passed[i]));
        await this.maybeYield();
      }
      const split = passed[Math.min(iteration, passed.length - 1)];
      if (!(isFinite(total(split)) && total(split) >= floor)) return undefined;
      return split.centroidError < floor / 100 ? { ...split, centroidError: 0 } : split;
    };
    return { at, hasVanished: () => total(passed.at(-1)!) < floor };
  }

  /** The X that an iteration turns into X − `source`, noise aside. */
  private async balance(stepSize: number, source: Float64Array): Promise<Float64Array> {
    const loss = (x: Float64Array) => moved(x, -1, this.next(stepSize, x));
    const found = await gmres(loss, source, this.maybeYield);
    if (!found) throw new NoConvergence();
    return found;
  }

  private get identity(): Float64Array {
    return Float64Array.from(Matrix.eye(this.agents).to1DArray());
  }

  /** The recursion keeps matrices positive, so it is stable exactly if a positive one balances I. */
  async isStable(stepSize: number): Promise<boolean> {
    const kept = 1 - stepSize * this.curvature;
    if (!(Math.abs(kept) < 1)) return false;
    const { agents, constants, maybeYield } = this;
    const alone = kept * kept + stepSize * stepSize * constants.noiseSlope;
    if (alone < 1 && this.mixing.isConvex) return true;
    const balanced = await this.balance(stepSize, this.identity);
    return (await factor(balanced, agents, (pivot) => pivot > 0, maybeYield)) === agents;
  }

  private async averagedMsd(): Promise<number | null> {
    if (this.constants.drift > 0) return null;
    const trajectory = this.trajectory(0, AVERAGING);
    const limit = await trajectory.at(Infinity);
    if (!limit && !trajectory.hasVanished()) throw new NoConvergence();
    return limit ? total(limit) : 0;
  }

  async steadyMsd(stepSize: number): Promise<number | null> {
    const { agents: n, mixing, start } = this;
    const pull = stepSize * this.curvature;
    if (pull === 0) return this.averagedMsd();
    if (!(await this.isStable(stepSize))) return null;
    const { identity } = this;
    const square = (entries: Float64Array) => Matrix.from1DArray(n, n, entries);
    const fading = square(moved(identity, pull - 1, mixing.mean(identity)));
    const cross = solve(fading, square(mixing.mean(start.models)).mul(pull)).to1DArray();
    const source = this.next(stepSize, new Float64Array(n * n), Float64Array.from(cross));
    return total(this.split(await this.balance(stepSize, source)));
  }
}

/** For a run of diffusion that `whyNoPrediction` lets through. */
export async function randomNetworkOf(input: TheoryInput, maybeYield: MaybeYield) {
  const { graph, experiment } = input;
  const { local, startOf, constants } = problemOf(input);
  // Taken from the first model, so that equal models differ by exactly zero.
  const first = local(0);
  const [models, errors] = [local, startOf].map((of) =>
    graph.agents.map((_, k) => moved(of(k), -1, first)),
  );
  const optimum = meanOf(models);
  for (const point of [...models, ...errors]) addScaled(point, point, -1, optimum);
  const products = async (rows: Float64Array[], columns: Float64Array[]) => {
    const all = [];
    for (const row of rows) {
      all.push(...columns.map((column) => inner(row, column)));
      await maybeYield();
    }
    return Float64Array.from(all);
  };
  const start = {
    errors: await products(errors, errors),
    cross: await products(errors, models),
    models: await products(models, models),
  };
  const mixing = new RandomMixing(graph, scheduleIn(experiment));
  return new RandomNetwork(mixing, constants, start, maybeYield) as Recursion;
}
