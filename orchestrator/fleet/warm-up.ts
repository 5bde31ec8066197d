/**
 * Node.js compiles a node's code over its first few thousand rounds, so a first run would take four
 * times as long as a later one. The nodes therefore first make untimed runs, whose outcome is thrown away.
 */
import { parseWith } from '../../core/experiment/explain.js';
import { networkSchema } from '../../core/experiment/network-schema.js';
import { isStream, type AlgorithmSpec } from '../../core/experiment/types.js';
import { meanDelay } from '../../core/network/delay.js';
import { FleetLost } from '../../engine/fleet.js';
import { Run } from '../../engine/run.js';
import { partsOf, usesPlugin, type Study } from '../../engine/study.js';
import type { Member } from './member.js';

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
/** Such a step cannot diverge, which would end the warm-up early. */
const TINY_STEP = 1e-9;

function tiny(step: AlgorithmSpec['stepSize']): AlgorithmSpec['stepSize'] {
  if (typeof step === 'number') return TINY_STEP;
  return step.kind === 'decaying' ? { ...step, initial: TINY_STEP } : { ...step, scale: TINY_STEP };
}

/** The run's network, with every wait there but brief. */
function briefNetwork(run: Run) {
  const all = run.seats.map((_, k) => run.conditionsOf(k));
  const delayed = all.some(({ links }) =>
    links.some(({ phases }) =>
      phases.some(
        ({ delay, loss, bandwidthMbps }) => meanDelay(delay) > 0 || loss || bandwidthMbps,
      ),
    ),
  );
  const paced = all.some(({ pace }) => pace.some(({ computeMs }) => computeMs > 0));
  return parseWith(networkSchema, {
    delay: { kind: 'constant', ms: delayed ? BRIEF_MS : 0 },
    computeMs: paced ? BRIEF_MS : 0,
    stallTimeoutMs: run.conditions.at(0).stallTimeoutMs,
  });
}

function practiceRun(run: Run, iterations: number): Run {
  const { subject, prepared } = run;
  const own = subject.algorithm.stepSize;
  // A plugin need not be ready for a step that its run does not have.
  const stepSize = usesPlugin(subject) ? own : tiny(own);
  const algorithm = { ...subject.algorithm, label: 'warm-up', stepSize };
  const experiment = { ...subject.experiment, network: briefNetwork(run), iterations };
  // No run has this index, so none can take these checkpoints for its own.
  const practice = new Run(-1, { ...subject, algorithm, experiment }, prepared);
  practice.settings.vectors &&= run.settings.vectors;
  return practice;
}

/** Runs that share this take the same way through a node's code. */
function codeOf(run: Run): string {
  const { batch, algorithm, regret } = run.settings;
  const { delay, computeMs } = briefNetwork(run);
  const late = [
    algorithm.maxStaleness > 0,
    algorithm.linkDelay?.kind,
    algorithm.feedbackDelay?.kind,
  ];
  return JSON.stringify([partsOf(run.subject), batch === 'full', regret, late, delay, computeMs]);
}

/** A node stays warm from one experiment to the next. */
const warmed = new WeakSet<Member>();

export class WarmUp {
  /** By the code that they run: whether the nodes are at full speed. */
  private readonly outcomes = new Map<string, boolean>();
  private readonly mostRounds: number;
  /** Those that have warmed up in this experiment, if not always for long enough. */
  private readonly tried = new WeakSet<Member>();

  constructor(
    { subjects }: Study,
    private readonly execute: (run: Run) => Promise<void>,
  ) {
    const rounds = subjects.reduce((sum, { experiment }) => sum + experiment.iterations, 0);
    this.mostRounds = rounds * (subjects.length > 1 ? MOST_TIMES.compared : MOST_TIMES.alone);
  }

  /** Gives whether the run's `members` are then at full speed. A stream has no rows to spare for it. */
  async before(run: Run, members: Member[]): Promise<boolean> {
    if (isStream(run.prepared.setup.data) || this.mostRounds < FEWEST_ROUNDS) return false;
    const code = codeOf(run);
    const cold = members.some((it) => !warmed.has(it) && !this.tried.has(it));
    if (!this.outcomes.has(code) || cold) {
      const wanted = cold ? ROUNDS.cold : ROUNDS.warm;
      const done = await this.practise(run, Math.min(wanted, this.mostRounds));
      const whole = done && wanted <= this.mostRounds;
      for (const member of cold ? members : []) (whole ? warmed : this.tried).add(member);
      this.outcomes.set(code, whole && members.every((it) => warmed.has(it)));
    }
    return this.outcomes.get(code)!;
  }

  /** False if it was cut short. */
  private async practise(run: Run, rounds: number): Promise<boolean> {
    const endMs = performance.now() + budgetMs(run.seats.length);
    // A plugin need not be ready for iterations past its run's last.
    const most = usesPlugin(run.subject) ? run.settings.horizon : Infinity;
    for (let i = 0, left = rounds; left > 0; i++) {
      const practice = practiceRun(run, Math.min(left, most, i < 2 ? LENGTH.first : LENGTH.later));
      const { settings, tally } = practice;
      const stop = () => (settings.samples = settings.samples.slice(0, tally.samples.length + 1));
      const timer = setTimeout(stop, endMs - performance.now());
      try {
        await this.execute(practice);
      } catch (error) {
        if (error instanceof FleetLost) throw error;
        // The run itself will meet this, and say so in its own terms.
        return false;
      } finally {
        clearTimeout(timer);
      }
      if (performance.now() >= endMs) return false;
      left -= settings.samples[tally.samples.length - 1] || settings.horizon;
    }
    return true;
  }
}
