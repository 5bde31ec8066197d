/**
 * An algorithm treats a vector as a row for each trial. Given a row for each agent in each trial, one call
 * of it takes the whole network through an iteration, in flat arrays.
 */
import { pointOf, type Point } from '../../../core/agent/domain.js';
import { largestAge } from '../../../core/run-options.js';
import { Logs } from '../../../core/agent/logs.js';
import type { Trials } from '../../../core/agent/settings.js';
import { View } from '../../../core/agent/view.js';
import type { Catalogue } from '../../../core/catalogue.js';
import { valuesOf } from '../../../core/experiment/types.js';
import type { MaybeYield } from '../../../core/maybe-yield.js';
import { COUNTER } from '../../../core/measurement/measurement.js';
import type { Objective } from '../../../core/objectives/objective.js';
import type { Algorithm, Received, State } from '../../../core/plugin.js';
import { passOn, type Ending, type Observer, type Simulated } from '../simulation.js';
import { Wires } from '../wires.js';
import { StackedFeedback } from './feedback.js';
import { StackedInbox } from './inbox.js';
import { StackedRecorder } from './recorder.js';

/** Of one round's rows. WebAssembly's memory must hold them. */
const MOST_NUMBERS = 2 ** 25;

/** Whether its agents differ only in their data, and meet only in `mix`. */
export function canStack(run: Simulated, [first]: Objective[], catalogue: Catalogue): boolean {
  const { settings, neighbourhoods } = run;
  const { algorithm, batch, trials, metrics } = settings;
  const { compress, localSteps, momentum, estimator } = settings;
  const { hub, accepts } = catalogue.algorithm(algorithm.name);
  // The online methods read each neighbour's own message.
  const online = accepts?.feedbackDelay;
  const plugged =
    catalogue.isPlugged('algorithm', algorithm.name) ||
    catalogue.isPlugged('cost', first.cost.name) ||
    metrics.some((name) => catalogue.isPlugged('metric', name));
  const rows = neighbourhoods.length * trials * (batch === 'full' ? 1 : batch);
  return (
    Boolean(first.data.gaussian && first.rowLoss.slopeAt) &&
    rows * first.data.width <= MOST_NUMBERS &&
    largestAge(algorithm) === 0 &&
    neighbourhoods.every(({ phases }) => !phases) &&
    !(plugged || first.drift || hub || online) &&
    !(compress || localSteps || momentum || estimator)
  );
}

export class StackedSimulation {
  private readonly algorithm: Algorithm;
  private readonly view: View;
  private readonly state: State;
  private readonly feedback: StackedFeedback;
  private readonly inbox: StackedInbox;
  private readonly recorder: StackedRecorder;
  private readonly wires: Wires;
  /** The agents' clocks as they send. */
  private readonly sentAt: Float64Array;

  constructor(
    private readonly run: Simulated,
    objectives: Objective[],
    catalogue: Catalogue,
    trials: Trials,
  ) {
    const { settings, neighbourhoods, starts, conditions } = run;
    const rows = { first: 0, count: trials.count * objectives.length };
    const logs = new Logs(rows.count, catalogue);
    this.feedback = new StackedFeedback(settings, objectives, trials);
    this.view = new View(settings, neighbourhoods[0], this.feedback, logs, rows, objectives[0], 0);
    const { w, dimension } = this.view;
    for (let row = 0; row < rows.count; row++)
      w.set(pointOf(starts[row % starts.length] as Point, dimension), row * dimension);
    this.algorithm = catalogue.algorithm(settings.algorithm.name);
    this.state = this.algorithm.init(this.view, valuesOf(settings.algorithm));
    this.inbox = new StackedInbox(neighbourhoods, trials.count);
    this.recorder = new StackedRecorder(run, objectives, catalogue, w, trials.count);
    this.wires = new Wires(settings.seed, neighbourhoods, conditions);
    this.sentAt = this.wires.clocks.slice();
  }

  async play(observer: Observer, maybeYield: MaybeYield): Promise<Ending> {
    const { run, view, recorder, wires } = this;
    for (let next = 0; ; this.iterate()) {
      if (view.iteration === run.settings.samples[next]) {
        const sample = recorder.sample(view.iteration, wires.clocks);
        sample.counters[COUNTER.oscillating] = view.oscillation?.count() ?? 0;
        if (!passOn(run, observer, sample, view.iteration)) break;
        next++;
      }
      const pause = maybeYield();
      if (pause) await pause;
    }
    const { w, dimension } = view;
    return {
      agents: run.neighbourhoods.map((_, k) => ({
        iterate: w.slice(k * dimension, (k + 1) * dimension),
        links: wires.countsOf(k),
      })),
    };
  }

  private iterate(): void {
    const { view, inbox, recorder, wires } = this;
    this.feedback.advance();
    view.begin();
    for (let k = 0; wires.paced && k < wires.clocks.length; k++) wires.compute(k);
    const steps = this.algorithm.iterate(view, this.state, valuesOf(this.run.settings.algorithm));
    for (let step; !(step = steps.next(inbox as Partial<Received> as Received)).done;) {
      const fields = step.value as Float64Array[];
      inbox.post(fields);
      this.exchange(recorder.countTraffic(fields, wires.ends.length));
    }
    view.oscillation?.observe(view.w, view.iteration);
    recorder.checkDivergence(++view.iteration, this.feedback.size);
  }

  /** Each agent sends on all its wires, and waits for the last message to it. */
  private exchange(bytes: number): void {
    const { wires, sentAt } = this;
    const { clocks, starts, ends } = wires;
    sentAt.set(clocks);
    for (let k = 0; k < clocks.length; k++) {
      for (let wire = starts[k]; wire < starts[k + 1]; wire++) {
        const arrival = wires.send(wire, sentAt[k], bytes);
        if (arrival > clocks[ends[wire]]) clocks[ends[wire]] = arrival;
      }
    }
  }
}
