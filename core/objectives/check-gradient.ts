/** Compares a plugin's derivatives with finite differences of its loss, on a few of an agent's rows. */
import { InputError } from '../errors.js';
import { Random } from '../random.js';
import { inner, moved, norm } from '../solvers/line-search.js';
import { NEWTON_DIMENSION } from '../solvers/optimum.js';
import { concatenated, stretchesOf } from '../vector.js';
import type { Objective } from './objective.js';
import { orNaN, randomDirection } from './probing.js';
import { isModel, traitsOf } from './traits.js';

const ROWS = 6;
const COORDINATES = 12;
/** A kink or rounding spoils a difference at some steps, but not at all of them. */
const STEPS = [1e-3, 1e-5, 1e-7];

const shown = (x: number) => String(Number(x.toPrecision(5)));

/** The cost on one row, or a model on one batch. */
class RowCheck {
  private readonly count: number;

  constructor(
    private readonly objective: Objective,
    private readonly row: Float64Array,
    private readonly random: Random,
  ) {
    this.count = row.length / objective.data.width;
  }

  loss(w: Float64Array): number {
    return this.objective.rowLoss.mean(w, 0, this.row, 0, this.count);
  }

  private gradient(w: Float64Array): Float64Array {
    const gradient = new Float64Array(w.length);
    this.objective.rowLoss.gradient(gradient, w, 0, this.row, 0, this.count);
    return gradient;
  }

  private refusal(detail: string): InputError {
    return new InputError(`the plugin's cost ${this.objective.cost.name} ${detail}`, 'cost.kind');
  }

  /** Where the loss is finite. They stay near, since a guard such as log(p + 1e-8) bends a loss far out. */
  points(): Float64Array[] {
    const { objective, row, random } = this;
    const { cost, dimension } = objective;
    let points: Float64Array[];
    if ('slope' in cost) {
      const features = row.subarray(0, dimension);
      const squared = inner(features, features) || 1;
      // Many losses of a number change their form near a perfect fit.
      const centres = cost.target === 'class' ? [0] : [0, row[dimension]];
      const reaches = cost.target === 'class' ? [0.5, -0.5, 2, -2, 5, -5] : [0.1, -1, 10, -10];
      points = centres.flatMap((centre) =>
        reaches.map((reach) => {
          const prediction = centre + reach * (0.5 + random.uniform() / 2);
          return features.map((x) => (x * prediction) / squared);
        }),
      );
    } else {
      points = [0.1, 0.5, 1.5].map((scale) => randomDirection(random, dimension, scale));
      if (traitsOf(cost).drawsStart) {
        const start = new Float64Array(dimension);
        objective.drawStart(start, 0, random);
        points = points.map((w) => moved(start, 1, w));
      } else if (!isModel(cost)) points.push(points[1].map((x) => 0.1 + Math.abs(x)));
    }
    return points.filter((w) => Number.isFinite(orNaN(() => this.loss(w))));
  }

  /** The finite difference along a direction, if it contradicts `claimed`. */
  private contradiction(w: Float64Array, direction: Float64Array, claimed: number) {
    const here = this.loss(w);
    const differences = STEPS.map((step) => {
      const [left, right] = [-step, step].map(
        (by) => (orNaN(() => this.loss(moved(w, by, direction))) - here) / by,
      );
      const slack =
        1e-3 * (Math.abs(left) + Math.abs(right)) + (1e-14 * (1 + Math.abs(here))) / step;
      // A loss that is capped, as the logarithm of a clipped probability is, says nothing there.
      const mute = !Number.isFinite(left + right) || (left === 0 && right === 0 && here > 10);
      const fits =
        claimed >= Math.min(left, right) - slack && claimed <= Math.max(left, right) + slack;
      return mute || fits ? undefined : (left + right) / 2;
    });
    return differences.includes(undefined) ? undefined : differences[1];
  }

  /** Each with how to say that the gradient is wrong along it. */
  private directions(w: Float64Array): [Float64Array, (given: string) => string][] {
    const { objective, row, random } = this;
    const { cost, dimension: n } = objective;
    if ('slope' in cost) {
      const features = row.subarray(0, n);
      const squared = inner(features, features);
      const at = `its slope is not the derivative of its loss. At the prediction ${shown(inner(w, features))}`;
      return squared > 0
        ? [[features.map((x) => x / squared), (it) => `${at}, the slope is ${it}`]]
        : [];
    }
    const at = `at w = [${[...w.subarray(0, 4)].map(shown).join(', ')}${n > 4 ? ', …' : ''}]`;
    // The last is often a bias, with a formula of its own.
    const places = Array.from({ length: Math.min(n, COORDINATES) }, (_, i) =>
      n <= COORDINATES || i === 0 ? i : i === 1 ? n - 1 : random.integer(n),
    );
    return [
      ...places.map((i): [Float64Array, (given: string) => string] => [
        new Float64Array(n).with(i, 1),
        (it) => `${at}, it writes ${it} to ${isModel(cost) ? 'gradient' : 'out'}[${i}]`,
      ]),
      [randomDirection(random, n), (it) => `${at}, its slope along a random direction is ${it}`],
    ];
  }

  checkGradient(w: Float64Array): void {
    const gradient = this.gradient(w);
    for (const [direction, say] of this.directions(w)) {
      // One coordinate that is not a number must not spoil the others.
      const claimed = direction.reduce((sum, x, i) => (x === 0 ? sum : sum + x * gradient[i]), 0);
      const found = this.contradiction(w, direction, claimed);
      if (found === undefined) continue;
      throw this.refusal(
        `has a wrong gradient: ${say(shown(claimed))}, and finite differences give ${shown(found)}. If that is meant, declare checkGradient: false in the cost.`,
      );
    }
  }

  /** Batches of any size, and SAGA's single rows, must all stand for one cost. */
  checkMeans(w: Float64Array): void {
    const { objective, row, count } = this;
    const { cost, rowLoss, data } = objective;
    const once = this.loss(w);
    const twice = rowLoss.mean(w, 0, concatenated([row, row]), 0, 2 * count);
    if (Math.abs(twice - once) > 1e-4 * Math.abs(once))
      throw this.refusal(
        `must return the mean loss of a batch. It gives ${shown(once)} for some rows, and ${shown(twice)} for the same rows twice over. If that is meant, declare checkGradient: false in the cost.`,
      );
    if (!traitsOf(cost).rowGradients) return;
    const slopes = new Float64Array(rowLoss.slopes);
    const byRows = new Float64Array(w.length);
    for (let at = 0; at < row.length; at += data.width) {
      rowLoss.takeSlopes(slopes, 0, w, 0, row, at);
      rowLoss.addSlopes(byRows, 0, 1 / count, slopes, row, at);
    }
    const whole = this.gradient(w);
    if (norm(moved(byRows, -1, whole)) > 1e-4 * norm(whole) + 1e-12)
      throw this.refusal(
        `declares rowGradients: true, but the gradient of a batch is not the mean of those that ${'slopes' in cost ? 'its slopes give' : 'its single rows have'}.`,
      );
  }

  /** w° and `batch: full` take a quadratic's gradient for affine, with its Hessian as the slope. */
  checkQuadratic(a: Float64Array, b: Float64Array): void {
    const { cost, rowLoss, data, dimension: n } = this.objective;
    const middle = a.map((x, i) => (x + b[i]) / 2);
    const [first, last, between] = [a, b, middle].map((w) => this.gradient(w));
    const slack = 1e-6 * (norm(first) + norm(last));
    if (norm(moved(moved(first, 1, last), -2, between)) > slack)
      throw this.refusal('declares quadratic: true, but its gradient is not linear in w.');
    if (n > NEWTON_DIMENSION) return;
    const hessian = new Float64Array(n * n);
    for (let at = 0; at < this.row.length; at += data.width)
      rowLoss.addHessian(hessian, a, this.row, at);
    const step = moved(b, -1, a);
    const expected = stretchesOf(hessian, n).map(
      (line, i) => first[i] + inner(line, step) / this.count,
    );
    if (norm(moved(last, -1, Float64Array.from(expected))) > slack)
      throw this.refusal(
        isModel(cost)
          ? 'has a Hessian that is not the derivative of its gradient.'
          : 'has a curvature that is not the derivative of its slope.',
      );
  }
}

/** Throws an InputError if the cost contradicts itself on `rows`. */
export function checkGradient(objective: Objective, rows: Float64Array): void {
  const { cost, data, dimension } = objective;
  const wanted = cost.checkGradient ?? true;
  if (!wanted && !cost.quadratic) return;
  const random = new Random(['gradient']);
  const all = stretchesOf(rows, data.width);
  const some = all.filter((_, i) => i % Math.ceil(all.length / ROWS) === 0);
  // A sum in place of a mean shows only on several rows.
  const batches = isModel(cost) && some.length > 0 ? [concatenated(some)] : some;
  const checks = batches.map((row) => new RowCheck(objective, row, random));
  let tried = 0;
  for (const check of checks) {
    const points = check.points();
    tried += points.length;
    if (wanted) for (const w of points) check.checkGradient(w);
    if (wanted && isModel(cost) && points.length > 0) check.checkMeans(points[0]);
    if (cost.quadratic && points.length > 1) check.checkQuadratic(points[0], points.at(-1)!);
  }
  if (!wanted || tried > 0 || checks.length === 0) return;
  // This call is not guarded, so that a loss which always throws says why.
  const loss = checks[0].loss(new Float64Array(dimension));
  if (Number.isFinite(loss)) return;
  throw new InputError(
    `the loss of the plugin's cost ${cost.name} is ${loss} at every point that was tried. If it is defined only elsewhere, declare checkGradient: false in the cost.`,
    'cost.kind',
  );
}
