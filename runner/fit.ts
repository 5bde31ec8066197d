/** Where a cost has no closed form on generated data, w° is fitted to some rows, and so has an error of its own. */
import { domainOf } from '../core/run-options.js';
import type { Catalogue } from '../core/catalogue.js';
import { hasClosedForm } from '../core/data/problem.js';
import { isOutside } from '../core/experiment/check-points.js';
import { isFile, isStream, type Experiment } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import type { RunResult } from '../core/result.js';
import { fitError, isWithinError } from '../core/solvers/fit-error.js';
import { inner, moved, type SmoothFunction } from '../core/solvers/line-search.js';
import { meanOf } from '../core/vector.js';
import { askJson, type Backend } from './backend.js';
import type { RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import type { Run } from './run.js';

/** An error is reported while it is this many times the fit's, which then adds under half a decibel to it. */
const MARGIN = 10;
/** The fit to a true minimizer's rows is hardly ever further from it than this many times its expected error. */
const CHANCE = 20;

/** Under `batch: full` the agents descend on those very rows, whose fit is then their exact w°. */
export const fitsOtherRows = ({ data, cost, batch }: Experiment, catalogue: Catalogue) =>
  !isFile(data) && !isStream(data) && !hasClosedForm({ data, cost }, catalogue) && batch !== 'full';

/** The one point that the experiment or all agents declare, unless a penalty or the domain moves w° off it. */
async function declaredPoint({ setup, dimension }: Prepared, plan: RunPlan, backend: Backend) {
  const { experiment, algorithm, catalogue } = plan;
  if (setup.cost.l2 > 0 || setup.cost.l1) return undefined;
  const [first, ...others] = experiment.truth
    ? [experiment.truth]
    : await askJson<number[] | null>(backend, setup, { kind: 'truth' });
  const shared = first?.length === dimension && others.every((it) => String(it) === String(first));
  return shared && !isOutside(domainOf(experiment, algorithm, catalogue), first, dimension)
    ? Float64Array.from(first)
    : undefined;
}

/** The declared point, if the rows cannot tell it from the minimizer, or else the `fitted` one with its error. */
export async function judgeFit(
  prepared: Prepared,
  fitted: Float64Array,
  objective: SmoothFunction,
  plan: RunPlan,
  backend: Backend,
  maybeYield: MaybeYield,
): Promise<Pick<Prepared, 'optimum' | 'fit'>> {
  const { setup } = prepared;
  const points = setup.agents.map(() => fitted);
  const answers = await backend.ask(setup, { kind: 'gradient-errors' }, points);
  const errors = answers[0].vectors.map((_, i) => meanOf(answers.map(({ vectors }) => vectors[i])));
  const error = await fitError(objective, fitted, errors, maybeYield);

  const declared = await declaredPoint(prepared, plan, backend);
  if (declared) {
    const gap = moved(declared, -1, fitted);
    const isMinimizer =
      // Rows with no noise leave only rounding.
      inner(gap, gap) <= 1e-20 * inner(declared, declared) ||
      (inner(gap, gap) <= CHANCE * error &&
        isWithinError((await objective(declared, false)).gradient, errors));
    if (isMinimizer) return { optimum: declared, fit: { declared: true } };
  }
  return { optimum: fitted, fit: { error } };
}

const inDecibels = (error: number) => `${Math.round(10 * Math.log10(error))} dB`;

export function notesOnFit({ fit }: Prepared): string[] {
  if (fit?.declared) return ['w° is the declared truth, which minimizes the cost on this data.'];
  return fit?.error ? [`The fitted w° has an error of about ${inDecibels(fit.error)}.`] : [];
}

function endOf(curve: number[]): number {
  const end = curve.slice(-Math.ceil(curve.length / 50));
  return end.reduce((sum, it) => sum + it, 0) / end.length;
}

/** Those of a run's distances from w° that start or end so near it that they would show the fit's error. */
function unresolvedIn(
  curves: Pick<RunResult, 'msd' | 'centroidError'>,
  { fit }: Prepared,
): ('msd' | 'centroidError')[] {
  return (['msd', 'centroidError'] as const).filter((name) => {
    const curve = curves[name];
    if (!fit?.error || !curve?.length) return false;
    return Math.min(curve[0], endOf(curve)) < MARGIN * fit.error;
  });
}

/** Leaves out of a run's result what is measured from a fitted w° too finely, and says so. */
export function withinFit(result: RunResult, { prepared, plan }: Run): RunResult {
  const unresolved = unresolvedIn(result, prepared);
  if (unresolved.length === 0) return result;
  const whole = unresolved.includes('msd');
  const resolved = ({ suboptimality, ...curves }: RunResult['curves'] = {}) => curves;
  const note =
    `${whole ? 'The MSD' : 'The centroid error'} is left out: it comes within ${inDecibels(MARGIN)} of the fitted w°'s own error, ` +
    `which is about ${inDecibels(prepared.fit!.error!)}. With batch: full, or a declared truth that minimizes the cost, w° is exact.`;
  const floor = MARGIN * prepared.fit!.error!;
  const { curve = '', below = 0 } = plan.experiment.target ?? {};
  // The way to a target above the floor was measured well enough.
  const blurred =
    curve === 'suboptimality' || (unresolved.includes(curve as 'msd') && below < floor);
  const reached = blurred ? undefined : result.reached;
  const notes = [...result.notes, note];
  const standing = result.standing && {
    ...result.standing,
    ...{ centroidError: null, curves: resolved(result.standing.curves) },
    ...(whole && { msd: null, bands: undefined }),
  };
  const partial = {
    ...result,
    centroidError: null,
    curves: resolved(result.curves),
    standing,
    reached,
    notes,
  };
  if (!whole) return partial;
  return {
    ...partial,
    msd: null,
    msdBelow: endOf(result.msd!) < floor ? floor : undefined,
    steadyState: undefined,
    bands: result.bands && { ...result.bands, msd: undefined },
    agents: result.agents.map((agent) => ({ ...agent, msd: null })),
  };
}
