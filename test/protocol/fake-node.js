import assert from 'node:assert/strict';
import { agentOf } from '../../dist/core/agent/agent-of.js';
import { largestAge } from '../../dist/core/run-options.js';
import { measurementToWire } from '../../dist/proto/measurement.js';

/** The widest window of a link, in rounds. */
const WINDOW = 64;
const REPORT_MS = 100;

/** One process of one agent, on a clock that wakes it late. */
export class FakeNode {
  alive = true;
  started = false;
  pausedUntil = 0;
  /** By neighbour: sends a frame, and ends the connection. */
  links = [];
  #alarm;
  #revision = 0;
  #inputEnded = false;
  #latest;

  constructor(cluster, k, from, incarnation = 0) {
    const { run, clock, dice, disks, neighbourhoods } = cluster;
    const { settings, plan, prepared } = run;
    this.cluster = cluster;
    this.k = k;
    this.incarnation = incarnation;
    this.slowness = dice.pick([0, 0.2, 0.2, 3]);
    this.uplink = clock.ordered();
    this.downlink = clock.ordered();
    this.input = { rows: 0 };
    const objective = cluster.objectiveOf(k, this.input);
    this.agent = agentOf({
      settings: structuredClone(settings),
      catalogue: plan.catalogue,
      optimum: prepared.optimum,
      trials: { first: 0, count: settings.trials },
      members: [{ neighbourhood: neighbourhoods[k], objective, start: run.starts[k] ?? 0 }],
      conditions: [run.conditionsOf(k)],
      incarnation,
      checkpointsAt: cluster.checkpointsAt,
    });
    if (from > 0) this.agent.restore(from, structuredClone(disks[k].get(from)?.saved));
    for (const iteration of disks[k].keys()) if (iteration > from) disks[k].delete(iteration);
    clock.after(dice.number(5), () => {
      this.started = true;
      if (this.alive) this.#drain();
      if (plan.experiment.seconds) this.#keepReporting();
    });
  }

  #keepReporting() {
    if (!this.alive) return;
    this.#report({ latest: this.#latest });
    this.cluster.clock.after(REPORT_MS, () => this.#keepReporting());
  }

  deliver(input) {
    if (!this.alive) return;
    this.agent.deliver(input, this.started ? this.cluster.clock.now : 0);
    this.#drain();
  }

  /** From the orchestrator. */
  tell(input) {
    this.downlink(this.cluster.dice.number(20), () => this.deliver(input));
  }

  #drain() {
    const { agent } = this;
    const { clock, dice } = this.cluster;
    for (let output = agent.poll(); output; output = agent.poll()) this.#handle(output);
    if (!this.started || agent.wakeAt >= (this.#alarm?.wakeAt ?? Infinity)) return;
    const alarm = (this.#alarm = { wakeAt: Math.max(agent.wakeAt, clock.now) });
    clock.at(Math.max(alarm.wakeAt, this.pausedUntil) + dice.number(this.slowness), () => {
      if (!this.alive || this.#alarm !== alarm) return;
      this.#alarm = undefined;
      agent.tick(clock.now);
      this.#checkBuffers();
      this.#drain();
      this.cluster.reached(this.cluster.run.plan.experiment.seconds ? clock.now : agent.iteration);
    });
  }

  #checkBuffers() {
    const { run, seen } = this.cluster;
    const { exchanges, algorithm } = run.settings;
    for (const { unsent } of this.agent.links?.senders.all ?? []) {
      assert(unsent.length <= exchanges, 'it queues messages that a newer one has replaced');
      if (unsent.length > 0 && !this.wasFull) seen('unsent messages');
      this.wasFull ||= unsent.length > 0;
    }
    const window = (WINDOW + 2 * largestAge(algorithm)) * exchanges;
    for (const { unacknowledged, mailbox } of this.agent.transport?.ends ?? []) {
      assert(unacknowledged.size < window + exchanges, 'it keeps more than its window');
      assert(mailbox.size <= window + exchanges, 'its mailbox has more than a window');
      if (unacknowledged.size < window || this.wasFull) continue;
      this.wasFull = true;
      seen('full windows');
    }
  }

  /** A report that is under way when its node dies is lost. */
  #report(fields) {
    const { cluster, agent, k } = this;
    if (k === cluster.run.hub?.index) return;
    const report = {
      firstSample: 0,
      measurements: [],
      logs: structuredClone(agent.logs?.() ?? []),
      nowMs: this.started ? cluster.clock.now : 0,
      iteration: agent.iteration,
      revision: this.#revision,
      inputEnded: this.#inputEnded,
      ...fields,
    };
    this.uplink(cluster.dice.number(10), () => this.alive && cluster.reported(k, report));
  }

  #handle(output) {
    const { clock, dice, disks, lengths } = this.cluster;
    switch (output.kind) {
      case 'message':
      case 'notice':
        if (output.notice?.log)
          this.cluster.journals[this.k].push({ agent: this.k, ...output.notice.log });
        return this.links[output.j]?.send(output);
      case 'drop':
        return this.links[output.j].drop();
      case 'interval':
        this.#revision = output.revision;
        return this.#report({ intervalsJson: JSON.stringify([[output.place, output.interval]]) });
      case 'sample': {
        const { index, measurement } = output;
        const sent = measurement ? measurementToWire(measurement) : { values: [] };
        return this.#report({ firstSample: index, measurements: [sent] });
      }
      case 'snapshot': {
        const { snapshot } = output;
        this.#latest = { ...snapshot, measurement: measurementToWire(snapshot.measurement) };
        return this.cluster.isAsynchronous || this.#report({ latest: this.#latest });
      }
      case 'checkpoint':
        return disks[this.k].set(output.iteration, {
          saved: structuredClone(output.saved),
          life: this.incarnation,
        });
      case 'wants-rows':
        return clock.after(dice.number(10), () => {
          const wanted = output.first + output.count;
          this.input.rows = Math.min(lengths[this.k], wanted + dice.pick([0, 3, 20]));
          this.deliver({ kind: 'rows', more: wanted <= this.input.rows });
        });
      case 'ended':
        this.#inputEnded = output.early;
        return this.#report({ latest: this.#latest });
    }
  }
}
