import { LIMITS } from '../core/limits.js';
import { traitsOf } from '../core/objectives/traits.js';
import { stepAt } from '../core/experiment/step.js';
import { isStream, type Experiment } from '../core/experiment/types.js';
import { isEmpty } from '../core/measurement/sample.js';
import { curveNamed } from '../core/metrics/curves.js';
import type { RunResult } from '../core/result.js';
import { counted, listed } from '../core/text.js';
import { resolvedTransforms } from '../core/transforms/active.js';
import { PLATFORM } from '../system/package.js';
import { finalSplitOf } from './absence.js';
import { notesOnAsynchrony } from './asynchrony.js';
import { ranOutOfTime } from './endings.js';
import type { Findings } from './findings.js';
import type { Run } from './run.js';
import { loggedNames } from './run-curves.js';
import { affordablePoints, EVALUATION_MEMORY, VECTOR_BUDGET, wantedPoints } from './settings.js';

/** Staleness "sat at its bound" if this share of messages was as old as allowed. */
const MOSTLY = 0.4;

/** Why a run lacks curves, or points of them. */
function notesOnCurves(run: Run, result: RunResult): (string | false | undefined)[] {
  const { experiment, catalogue } = run.plan;
  const { target } = experiment;
  const wanted = Math.min(wantedPoints(run.plan, run.prepared), run.settings.samples.length);
  const resumed = run.points < affordablePoints(run.plan, run.prepared);
  const running = result.status === 'running';
  const why =
    experiment.evaluate || run.points === 0
      ? `at most ${EVALUATION_MEMORY.toLocaleString('en-US')} numbers of the iterates are kept for that`
      : 'more would take long. Set evaluate.points to have more';
  const evaluated = run.settings.metrics.filter((name) => catalogue.metric(name).evaluate);
  const gaps = evaluated.filter((name) =>
    run.history.samples.some(({ values }) => values.get(name)?.some((it) => !Number.isFinite(it))),
  );
  return [
    gaps.length > 0 &&
      result.status === 'completed' &&
      `Points are left out of ${listed(gaps)}, where the value was not finite.`,
    run.history.byTrial('suboptimality').some((byTrial) => byTrial.some((gap) => gap < 0)) &&
      'The loss fell below that at w°. So the cost is not convex, and the MSD is measured from a minimum that is only local. Declare convex: false in the cost.',
    resumed && 'An earlier release began this run, so it has no loss or test curves.',
    !resumed &&
      run.points < wanted &&
      `The loss and test curves have ${counted(run.points, 'point')}: ${why}.`,
    run.unevaluated.length > 0 &&
      (running
        ? 'The loss and test curves are evaluated when the run ends, so that they take none of its time.'
        : 'It stopped before its loss and test curves could be evaluated in full.'),
    !result.samplesUsed && 'An earlier release began this run, and did not count the samples used.',
    loggedNames(run).length > LIMITS.logged &&
      `Only the first ${LIMITS.logged} of the logged curves are kept, in name order.`,
    target &&
      result.status === 'completed' &&
      !curveNamed(result, target.curve) &&
      `There is no curve "${target.curve}", so the target cannot be reached.`,
  ];
}

/** How a schedule, or agents that were absent, bear on a run's figures. */
function notesOnNetwork(run: Run, result: RunResult) {
  const { settings, history, linked, hub } = run;
  const split = run.hasIntervals && result.status === 'completed' && finalSplitOf(run);
  const { schedule, trials } = settings;
  return [
    schedule &&
      linked &&
      trials > 1 &&
      schedule.kind !== 'drops' &&
      'Each trial draws its own links, so messages and bytes are means over trials.',
    schedule &&
      trials > 1 &&
      !hub &&
      result.seconds > 0 &&
      'Trials run together, and wait for whatever any of them needs. To time a random schedule, use one trial.',
    schedule?.kind === 'drops' &&
      result.status === 'diverged' &&
      ['gradient-push', 'push-diging'].includes(settings.algorithm.name) &&
      'Its step is divided by its weight s, which falls geometrically while an agent hears nothing. push-pull has no such weight.',
    schedule?.kind === 'random-agents' && hub && 'Its agents never sleep: the hub waits for all.',
    result.absences?.length &&
      'A sample, and a fitted model, cover only the agents that were present. The MSD is still measured from the w° of all.',
    split && `It ended in parts that learnt apart. With the links of its last round, ${split}.`,
    history.samples.some(isEmpty) &&
      `The curves lack ${counted(history.samples.filter(isEmpty).length, 'sample')}, of which every measurement was lost with its node.`,
  ];
}

/** Why a run did not end where its `seconds` or its `iterations` would suggest. */
function notesOnBudget(run: Run, result: RunResult) {
  const { seconds, iterations, data } = run.plan.experiment;
  const { times, horizon } = run.settings;
  if (!seconds || result.status !== 'completed') return [];
  if (times)
    return [
      iterations &&
        run.reached > iterations &&
        `Only its seconds end an asynchronous run, so it went past the ${counted(iterations, 'iteration')}.`,
    ];
  if (ranOutOfTime(run))
    return [
      result.seconds < 0.9 * seconds &&
        `Its curves end at ${Number(result.seconds.toPrecision(3))} s, since no later round was finished within its ${seconds} s.`,
    ];
  return [
    run.reached < horizon &&
      !isStream(data) &&
      `It ended before its ${seconds} s, at the ${LIMITS.record.toLocaleString('en-US')} messages that the record of a stale run may have.`,
  ];
}

/** The constraints of the experiment that a run does not keep to. */
function notesOnConstraints({ plan, settings }: Run) {
  const { domain, proximity } = plan.experiment;
  const { name, requires } = plan.catalogue.algorithm(plan.algorithm.name);
  // A plugin's online algorithm may read the bounds without requiring them.
  const mayUseBounds =
    requires?.proximity ?? (settings.regret && plan.catalogue.isPlugged('algorithm', name));
  return [
    domain &&
      !settings.domain &&
      'It runs without the domain, so its MSD is measured from the unconstrained w°.',
    proximity &&
      !mayUseBounds &&
      (settings.regret
        ? 'It ignores proximity in its steps. Its regret and discrepancy are still measured against those bounds.'
        : 'It ignores proximity, which only online algorithms such as saddle-point keep to.'),
  ];
}

function whyCold({ data, warmUp }: Experiment): string {
  if (isStream(data))
    return "The first run waits for the stream's rows and later ones read their record, so their seconds do not compare.";
  return warmUp === 'never'
    ? 'The nodes did not warm up (warmUp: never), so its seconds may include the time that Node.js takes to reach full speed.'
    : "The nodes' warm-up was too short to bring them to full speed, so earlier runs may show more seconds than later ones.";
}

/** What a reader of the summary should know about a run. */
export function notesOn(run: Run, result: RunResult, findings: Findings): string[] {
  const { settings, plan } = run;
  const { dropped = 0, stoppedAt = [], cold } = findings;
  const { algorithm, trials, horizon } = settings;
  const { maxStaleness } = algorithm;
  const { atBound } = result.staleness;
  const delayed = result.links.some(({ askedMs, lost }) => askedMs > 0 || lost > 0);
  const step = stepAt(algorithm.stepSize, 0, horizon);
  const platforms = new Set([PLATFORM, ...result.agents.flatMap(({ platform }) => platform ?? [])]);
  const cost = plan.catalogue.cost(plan.experiment.cost.kind);
  const furthest = stoppedAt.reduce((most, { iteration }) => Math.max(most, iteration), 0);
  const notes = [
    !settings.times &&
      furthest > result.iterations.at(-1)! &&
      `Some agents had come as far as iteration ${furthest.toLocaleString('en-US')}. The last sample and the model take each where it stopped.`,
    cold && whyCold(plan.experiment),
    traitsOf(cost).drawsStart &&
      cost.convex === false &&
      typeof plan.experiment.start === 'number' &&
      'From one number for every weight, the units of a layer stay alike for ever. Leave start out to draw the weights.',
    platforms.size > 1 &&
      `It ran on ${listed([...platforms])}. Equal bits are promised only on one platform and architecture.`,
    delayed &&
      maxStaleness === 0 &&
      !run.incarnations &&
      `${algorithm.linkDelay ? 'Under linkDelay' : 'In lock-step'} a delay changes only the time, never the iterates.`,
    run.communicates &&
      maxStaleness > 0 &&
      atBound >= MOSTLY &&
      `Staleness sat at its bound of ${maxStaleness} for ${Math.round(100 * atBound)}% of messages: agents with ` +
        'nothing to wait for race to it. With one network.computeMs for all, near the link delay, that delay shapes it. Beside a straggler, try asynchronous: true.',
    run.communicates &&
      maxStaleness > 0 &&
      trials > 1 &&
      'Trials travel in one message, so they shared one delay history. linkDelay draws one for each.',
    result.oscillating &&
      `The iterates oscillate along the domain's boundary: the step is too large${algorithm.feedbackDelay ? ' for the delay' : ''}. ` +
        `Try a smaller one, such as stepSize: ${Number((step / 4).toPrecision(2))}.`,
    ...notesOnConstraints(run),
    dropped > 0 &&
      `Dropped ${counted(dropped, 'row')} of the stream with a missing or unreadable cell.`,
    result.predictedMsd &&
      result.predictedMsd.length < result.iterations.length &&
      'The prediction ends early, where it overflows, falls to its rounding error or would take too long.',
    !settings.vectors &&
      `The ${run.prepared.optimum ? 'centroid split' : 'disagreement'} is left out: it would take more than ${VECTOR_BUDGET.toLocaleString('en-US')} numbers from the agents.`,
    settings.roundLength > 1 &&
      settings.roundLength >
        (result.status === 'completed' ? result.iterations.at(-1)! : horizon) &&
      'Its localSteps is more than its iterations, so the agents never exchanged.',
    ...resolvedTransforms(plan, settings.dimension).flatMap(({ notes }) => notes),
    ...(settings.times ? notesOnAsynchrony(run) : []),
    ...notesOnBudget(run, result),
    ...notesOnNetwork(run, result),
    ...notesOnCurves(run, result),
  ];
  return [
    ...plan.warnings.map(({ text }) => text),
    ...notes.filter((note) => typeof note === 'string'),
  ];
}
