/**
 * Node.js compiles a node's code over its first few thousand rounds, so a first run would take four
 * times as long as a later one. The nodes therefore first make untimed runs, whose outcome is thrown away.
 */
import { parseWith } from '../../core/schema/explain.js';
import { networkSchema } from '../../core/network/schema.js';
import { expectedIterations } from '../../core/experiment/length.js';
import { driftOf, isStream, type AlgorithmSpec } from '../../core/experiment/types.js';
import { meanDelay } from '../../core/network/delay.js';
import { isPaced } from '../../core/network/pace.js';
import { BackendLost } from '../../runner/backend.js';
import { partsOf, usesPlugin, type ExperimentPlan } from '../../runner/plan.js';
import { Run } from '../../runner/run.js';
import type { NodeSession } from './node-session.js';

/** Rounds for nodes that have never run, and for code that is new to nodes that have. */
const ROUNDS = { cold: 5200, warm: 1600 };
/** Code that was compiled for one run's objects alone is thrown away in the next, so two short runs come first. */
const LENGTH = { first: 100, later: 1000 };
/** A short experiment warms up for at most this many times its own rounds. Several runs are there to be compared. */
const MOST_TIMES = { alone: 4, compared: 25 };
const FEWEST_ROUNDS = 500;
/** Where rounds are this slow, compiling is a small part of them. */
const budgetMs = (agents: number) => 5000 + 750 * agents;

const BRIEF_MS = 0.01;
/** An asynchronous run is given this long for each iteration that it is to make. */
const ITERATION_MS = 0.5;
/** Such a step cannot diverge, which would end the warm-up early. */
const TINY_STEP = 1e-9;

function tiny(step: AlgorithmSpec['stepSize']): AlgorithmSpec['stepSize'] {
  if (typeof step === 'number') return TINY_STEP;
  return step.kind === 'decaying' ? { ...step, initial: TINY_STEP } : { ...step, scale: TINY_STEP };
}

/** The run's network, with every wait there but brief. */
function briefNetwork(run: Run) {
  const all = run.neighbourhoods.map((_, k) => run.conditionsOf(k));
  const delayed = all.some(({ links }) =>
    links.some(({ phases }) =>
      phases.some(
        ({ delay, loss, bandwidthMbps }) => meanDelay(delay) > 0 || loss || bandwidthMbps,
      ),
    ),
  );
  const paced = all.some(isPaced);
  return parseWith(networkSchema, {
    delay: { kind: 'constant', ms: delayed ? BRIEF_MS : 0 },
    computeMs: paced ? BRIEF_MS : 0,
    stallTimeoutMs: run.conditions.at(0).stallTimeoutMs,
  });
}

function practiceRun(run: Run, iterations: number): Run {
  const { plan, prepared } = run;
  const own = plan.algorithm.stepSize;
  // A plugin need not be ready for a step that its run does not have.
  const stepSize = usesPlugin(plan) ? own : tiny(own);
  const algorithm = { ...plan.algorithm, label: 'warm-up', stepSize };
  const seconds = algorithm.asynchronous ? (iterations * ITERATION_MS) / 1000 : undefined;
  const experiment = { ...plan.experiment, network: briefNetwork(run), iterations, seconds };
  // No run has this index, so none can take these checkpoints for its own.
  const practice = new Run(-1, { ...plan, algorithm, experiment }, prepared, 0);
  Object.assign(practice.settings, {
    vectors: run.settings.vectors,
    metrics: run.settings.metrics,
  });
  return practice;
}

/** Runs that share this take the same way through a node's code. */
function codeOf(run: Run): string {
  const { batch, algorithm, regret, directed } = run.settings;
  const { delay, computeMs } = briefNetwork(run);
  const late = [
    algorithm.maxStaleness > 0,
    Boolean(algorithm.asynchronous),
    algorithm.linkDelay?.kind,
    algorithm.feedbackDelay?.kind,
  ];
  const links = [
    run.plan.experiment.schedule?.kind,
    directed,
    Boolean(algorithm.neighbourTimeoutMs),
  ];
  const data = [batch === 'full', driftOf(run.plan.experiment.data) > 0];
  return JSON.stringify([partsOf(run.plan), data, regret, late, links, delay, computeMs]);
}

/** A node stays warm from one experiment to the next. */
const warmed = new WeakSet<NodeSession>();

export class WarmUp {
  /** By the code that they run: whether the nodes are at full speed. */
  private readonly outcomes = new Map<string, boolean>();
  private readonly mostRounds: number;
  /** Those that have warmed up in this experiment, if not always for long enough. */
  private readonly tried = new WeakSet<NodeSession>();

  constructor(
    { runPlans }: ExperimentPlan,
    private readonly execute: (run: Run) => Promise<unknown>,
  ) {
    const rounds = runPlans.reduce(
      (sum, { experiment }) => sum + expectedIterations(experiment),
      0,
    );
    this.mostRounds = rounds * (runPlans.length > 1 ? MOST_TIMES.compared : MOST_TIMES.alone);
  }

  /** Gives whether the run's nodes are then at full speed. A stream has no rows to spare for it. */
  async before(run: Run, sessions: NodeSession[]): Promise<boolean> {
    const { warmUp, data } = run.plan.experiment;
    const always = warmUp === 'always';
    const mostRounds = always ? Infinity : this.mostRounds;
    if (warmUp === 'never' || isStream(data) || mostRounds < FEWEST_ROUNDS) return false;
    const code = codeOf(run);
    const cold = sessions.some((it) => !warmed.has(it) && (always || !this.tried.has(it)));
    const settled = always ? this.outcomes.get(code) : this.outcomes.has(code);
    if (!settled || cold) {
      const wanted = cold ? ROUNDS.cold : ROUNDS.warm;
      const limitMs = always ? Infinity : budgetMs(run.neighbourhoods.length);
      const done = await this.practise(run, Math.min(wanted, mostRounds), limitMs);
      const whole = done && wanted <= mostRounds;
      for (const session of cold ? sessions : []) (whole ? warmed : this.tried).add(session);
      this.outcomes.set(code, whole && sessions.every((it) => warmed.has(it)));
    }
    return this.outcomes.get(code)!;
  }

  /** False if it was cut short. */
  private async practise(run: Run, rounds: number, limitMs: number): Promise<boolean> {
    const endMs = performance.now() + limitMs;
    // A plugin need not be ready for iterations past its run's last.
    const most = usesPlugin(run.plan) ? run.settings.horizon : Infinity;
    for (let i = 0, left = rounds; left > 0; i++) {
      const practice = practiceRun(run, Math.min(left, most, i < 2 ? LENGTH.first : LENGTH.later));
      const { settings, history } = practice;
      const stop = () => (settings.samples = settings.samples.slice(0, history.samples.length + 1));
      const timer = limitMs < Infinity ? setTimeout(stop, endMs - performance.now()) : undefined;
      try {
        await this.execute(practice);
      } catch (error) {
        if (error instanceof BackendLost) throw error;
        // The run itself will meet this, and say so in its own terms.
        return false;
      } finally {
        clearTimeout(timer);
      }
      if (performance.now() >= endMs) return false;
      left -= Math.max(practice.reached || settings.horizon, settings.horizon / 10);
    }
    return true;
  }
}
