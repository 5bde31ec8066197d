import assert from 'node:assert/strict';
import { supervisorFor } from '../../dist/backends/cluster/backend.js';
import { ReportReader } from '../../dist/backends/cluster/report-reader.js';
import { hasIncarnations } from '../../dist/core/agent/settings.js';
import { atLastSample } from '../../dist/runner/endings.js';
import { Clock } from './clock.js';
import { FakeLink } from './fake-link.js';
import { FakeNode } from './fake-node.js';

const MOST_STEPS = 2_000_000;
/** A node that comes back more often with no progress fails its run, as it should. */
const MOST_KILLS = 3;

/**
 * Takes a run through drawn faults on fake nodes. The product's supervisor reads the reports, keeps the
 * record and chooses where to roll back to. Only its waiting for nodes is replaced.
 */
export class FakeCluster {
  clock = new Clock();
  nodes = [];
  #links = [];
  #changes = [];
  #kills = 0;

  constructor({ run, dice, seen, objectiveOf, lengths }) {
    Object.assign(this, { run, dice, seen, objectiveOf, lengths });
    const { settings, neighbourhoods, hub } = run;
    const { seconds } = run.plan.experiment;
    this.hasIncarnations = hasIncarnations(settings);
    this.isAsynchronous = settings.times !== undefined;
    this.neighbourhoods = hub ? [...neighbourhoods, hub] : neighbourhoods;
    this.disks = this.neighbourhoods.map(() => new Map());
    this.journals = this.neighbourhoods.map(() => []);
    const every = dice.pick([2, 5, 11]);
    this.checkpointsAt = settings.samples.filter((_, i) => i > 0 && i % every === 0);
    this.faultsAt = Array.from({ length: dice.pick([1, 3, 6, 12]) }, () =>
      dice.number(seconds ? 1000 * seconds : settings.horizon),
    ).sort((a, b) => b - a);
    const pool = {
      session: (k) => (this.nodes[k].alive ? this.supervisor.attempt.sessions[k] : undefined),
      isLost: (k) => !this.nodes[k].alive,
    };
    const Kind = supervisorFor(settings);
    this.supervisor = new Kind(run, [...neighbourhoods.keys()], pool, { state: {} });
    this.supervisor.graceMs = -1;
    Object.defineProperty(this.supervisor, 'nowMs', { get: () => this.clock.now });
    this.supervisor.commit = () =>
      this.nodes.forEach((node, k) =>
        node.tell({ kind: 'stored', revision: this.supervisor.revisions[k] }),
      );
  }

  #keepStoringLogs() {
    const { run, supervisor } = this;
    run.logs.markStored();
    this.nodes.forEach((node, k) =>
      node.tell({ kind: 'logged', logs: supervisor.commitFor(supervisor.attempt, k).logs }),
    );
    this.clock.after(150, () => this.#keepStoringLogs());
  }

  /** Gives the agents' finals, unless faults left no time for a round. */
  play() {
    const { clock, run, supervisor } = this;
    this.#launch();
    if (this.isAsynchronous) this.#keepStoringLogs();
    for (let steps = 0; !(supervisor.isOver && supervisor.present.every(Boolean)); steps++) {
      if (/^not one round ended/.test(supervisor.failure)) return undefined;
      assert.equal(supervisor.failure, undefined);
      if (steps < MOST_STEPS && clock.step()) continue;
      const stands = this.nodes.map(({ agent }) => agent.iteration);
      assert.fail(`it hangs at iterations ${stands}, with ${run.history.samples.length} samples`);
    }
    const finals = run.neighbourhoods.map((_, k) => this.nodes[k].agent.finals()[0]);
    for (const part of this.nodes.flatMap(({ agent }) => agent.logs?.() ?? [])) run.logs.add(part);
    return atLastSample(run, finals);
  }

  #launch() {
    const { run, supervisor, neighbourhoods } = this;
    for (const node of this.nodes) node.alive = false;
    const replies = run.neighbourhoods.map((_, k) => ({
      checkpoints: [...this.disks[k].keys()],
      evaluated: run.settings.evaluated,
    }));
    const sessions = replies.map(() => ({
      silentMs: 0,
      responsive: this.isAsynchronous,
      registration: {},
    }));
    const from = supervisor.startingPoint(replies, sessions);
    if (from > 0) this.seen('rollbacks to a checkpoint');
    supervisor.attempt = { started: true, sessions, reports: [], reader: new ReportReader(run) };
    this.nodes = neighbourhoods.map((_, k) => new FakeNode(this, k, from));
    this.#links = neighbourhoods.flatMap(({ neighbours }, k) =>
      neighbours.flatMap(({ index }, j) => {
        const place = neighbourhoods[index].neighbours.findIndex((it) => it.index === k);
        return k < index ? new FakeLink(this, [k, index], [j, place]) : [];
      }),
    );
    this.nodes.forEach((_, k) => this.#attach(k));
    for (const link of this.#links) link.connect(true);
  }

  #linksOf(k) {
    return this.#links.filter(({ agents }) => agents.includes(k));
  }

  #attach(k) {
    for (const link of this.#linksOf(k)) {
      const side = link.agents.indexOf(k);
      this.nodes[k].links[link.places[side]] = {
        send: (output) => link.send(side, output),
        drop: () => link.break(side),
      };
    }
  }

  reported(k, report) {
    const { attempt } = this.supervisor;
    attempt.reports[k] = report;
    attempt.reader.add(k, report);
    this.supervisor.advance(attempt, k, report);
  }

  /** Faults come by iterations, or by time where that ends the run, so that they land in runs of any pace. Some land in another's recovery. */
  reached(iteration) {
    const { clock, dice, faultsAt } = this;
    if (!(iteration >= faultsAt.at(-1))) return;
    faultsAt.pop();
    for (let count = dice.pick([1, 1, 2, 3]); count > 0; count--)
      clock.after(dice.number(dice.pick([1, 60])), () => this.#fault());
  }

  #fault() {
    const { dice, run, clock } = this;
    const k = dice.pick([...run.neighbourhoods.keys()]);
    const ms = dice.number(dice.pick([10, 300, 3000]));
    const { agents, edges } = run.plan.graph;
    const link = dice.pick(edges).map((l) => agents[l]);
    const during = (change, undo) => {
      this.#change(change);
      clock.after(ms, () => this.#change(undo));
    };
    const faults = {
      kills: () => this.#kill(k, ms),
      breaks: () => dice.pick(this.#links)?.break(),
      pauses: () => (this.nodes[k].pausedUntil = clock.now + ms),
      cuts: () => during({ action: 'cut', link }, { action: 'heal', link }),
      'slow links': () => during({ action: 'slow', link, ms: 500 }, { action: 'heal-all' }),
      stragglers: () =>
        during({ action: 'straggle', agent: agents[k], ms: 200 }, { action: 'heal-all' }),
    };
    const name = dice.pick([...Object.keys(faults), 'kills', 'breaks', 'breaks', 'cuts']);
    if (name === 'kills' && (!this.nodes[k].alive || this.#kills++ >= MOST_KILLS)) return;
    this.seen(name);
    faults[name]();
  }

  #change(change) {
    const { run } = this;
    this.#changes.push({ ...change, atMs: this.clock.now });
    run.applyLive(this.#changes);
    this.nodes.forEach((it, k) => it.tell({ kind: 'conditions', conditions: run.conditionsOf(k) }));
  }

  #kill(k, ms) {
    const node = this.nodes[k];
    node.alive = false;
    if (this.dice.chance(0.15)) {
      this.disks[k].clear();
      // The neighbours have copies of its log, which only a second kill could take too.
      if (this.isAsynchronous && this.#kills === 1) {
        this.#kills = MOST_KILLS;
        this.journals[k].length = 0;
        this.seen('lost journals');
      }
    }
    for (const link of this.#linksOf(k)) link.break(link.agents.indexOf(k));
    this.clock.after(ms, () => {
      if (this.hasIncarnations) this.#beginIncarnation(k);
      else if (this.nodes[k] === node) this.#launch();
    });
  }

  #beginIncarnation(k) {
    const { run, supervisor } = this;
    const incarnations = run.incarnations[k];
    const open = run.settings.samples[run.history.samples.length] ?? Infinity;
    const iteration = Math.max(0, ...[...this.disks[k].keys()].filter((it) => it < open));
    const from = iteration > 0 ? { life: this.disks[k].get(iteration).life, iteration } : undefined;
    if (from && this.isAsynchronous) this.seen('asynchronous returns from a checkpoint');
    for (const part of this.journals[k]) run.logs.add(part);
    this.nodes[k] = new FakeNode(this, k, iteration, incarnations.length);
    incarnations.push({ from, seconds: this.clock.now / 1000, reached: iteration, spells: [] });
    supervisor.revisions[k] = 0;
    supervisor.attempt.reports[k] = undefined;
    supervisor.attempt.reader.restart(k);
    this.#attach(k);
    for (const link of this.#linksOf(k)) link.connect();
  }
}
