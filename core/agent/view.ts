import { drawsOf, type Draws } from '../draws.js';
import { stepAt } from '../experiment/step.js';
import { COUNTER } from '../measurement/measurement.js';
import { L1 } from '../objectives/l1.js';
import type { Objective } from '../objectives/objective.js';
import type { AgentView, Algorithm, Neighbour } from '../plugin.js';
import { Random } from '../random.js';
import { addScaled, concatenated, copy } from '../vector.js';
import { pointOf, projectionOn, type Projection, type Start } from './domain.js';
import type { Gradients } from './gradients.js';
import type { Logs } from './logs.js';
import { OscillationDetector } from './oscillation.js';
import {
  hasTimeout,
  trialKeys,
  type Neighbourhood,
  type RunSettings,
  type Trials,
} from './settings.js';
import type { Sleep } from './sleep.js';
import type { StateTree } from './state.js';
import type { TransformChain } from './transform-chain.js';

/** One agent of a block. */
export interface Member {
  neighbourhood: Neighbourhood;
  /** A hub has none. */
  objective?: Objective;
  start: Start;
}

export interface ViewParts {
  settings: RunSettings;
  members: Member[];
  trials: Trials;
  gradients: Gradients;
  logs: Logs;
  counters: Float64Array;
  sleep?: Sleep;
  /** Only an algorithm with handlers has this. */
  send?: AgentView['send'];
}

/** An algorithm's random streams: each agent's own, and those that all agents have alike. */
type Stream = 'random' | 'sharedRandom';

/** A block's iterates and costs, as its algorithm sees them: each agent's trials are further trials to it. */
export class View implements AgentView {
  readonly name: string;
  readonly trials: number;
  readonly dimension: number;
  readonly neighbours: Neighbour[];
  readonly w: Float64Array;
  readonly played: Float64Array;
  readonly oscillation?: OscillationDetector;
  iteration = 0;
  stepSize: number;
  /** Set once the transforms, which see this view, have their state. */
  transforms?: TransformChain;
  private readonly gradients: Gradients;
  private readonly penalty: Objective['penalty'];
  /** The rows of data that one trial's gradient reads, over all the block's agents. */
  private readonly rowsPerGradient: number;
  /** Each stream is seeded when it is first used, which most algorithms never do. */
  private readonly streamStates = new Map<string, Float64Array>();
  private readonly streams: Partial<Record<Stream, Random[]>> = {};
  /** Under `neighbourTimeoutMs`, the shared streams start anew from these in each iteration. */
  private sharedStarts?: Draws;
  /** Whether the algorithm has called `prox`. */
  private proximal = false;
  /** The iterates of the rounds whose feedback may still come. */
  private readonly history: Float64Array;
  /** Where handlers change w while an iteration takes its time, this is the w with which that began. */
  private readonly began: Float64Array;
  /** Whether the iteration under way has no row. */
  private idle = false;
  private readonly slope: Float64Array;
  private readonly projection?: Projection;
  /** For trials that sleep, whose own streams must not move. */
  private spare?: Random;
  /** Whether this batch has had its gradient. */
  private estimated = false;

  constructor(private readonly parts: ViewParts) {
    const { settings, members, gradients } = parts;
    const { dimension, batch, domain } = settings;
    const [{ neighbourhood, objective }] = members;
    this.gradients = gradients;
    this.penalty = objective?.penalty;
    this.name = neighbourhood.name;
    this.trials = members.length * parts.trials.count;
    this.dimension = dimension;
    const neighbours = settings.measuresOnly ? [] : neighbourhood.neighbours;
    this.neighbours = neighbours.map(({ name, weight, gamma }) => ({
      name,
      weight,
      gamma: gamma ?? Infinity,
    }));
    this.rowsPerGradient = members.reduce(
      (sum, it) => sum + (batch === 'full' ? (it.objective?.data.count ?? 0) : batch),
      0,
    );
    this.stepSize = stepAt(settings.algorithm.stepSize, 0, settings.horizon);
    this.w = gradients.w ?? this.vector();
    members.forEach((member, k) => this.startFrom(member, k));
    const late = gradients.depth > 1;
    this.began = parts.send ? this.w.slice() : this.w;
    this.played = late ? this.w.slice() : this.began;
    this.history = this.vector(late ? gradients.depth * dimension : 0);
    this.slope = this.vector();
    if (domain) {
      this.projection = projectionOn(domain, dimension);
      this.oscillation = new OscillationDetector(this.projection.radius, dimension, this.trials);
    }
  }

  private startFrom({ start, objective }: Member, k: number): void {
    const { w, dimension } = this;
    const { trials, settings } = this.parts;
    const point = start !== 'random' && pointOf(start, dimension);
    const random = new Random(...(point ? [] : trialKeys(trials, settings.seed, 'start')));
    for (let trial = 0; trial < trials.count; trial++) {
      const at = (k * trials.count + trial) * dimension;
      if (point) w.set(point, at);
      else objective!.drawStart(w, at, random.use(trial));
    }
  }

  get state(): StateTree {
    const { w, history, oscillation, streamStates: streams } = this;
    const began = this.parts.send && this.began;
    return { w, began, history, oscillation: oscillation?.state, streams };
  }

  /** Sets the step and `played`, once the gradients have moved on to this iteration. */
  begin(idle: boolean): void {
    const { began: w, played, history, gradients, dimension } = this;
    const { settings } = this.parts;
    const { algorithm, horizon } = settings;
    if (hasTimeout(settings)) {
      this.sharedStarts ??= drawsOf(settings.seed, 'sharedRandom');
      this.restartShared();
    }
    this.idle = idle;
    this.stepSize = idle ? 0 : stepAt(algorithm.stepSize, this.iteration, horizon);
    this.estimated = false;
    if (played === w || idle) return;
    history.set(w, (this.iteration % gradients.depth) * w.length);
    for (let trial = 0, at = 0; trial < this.trials; trial++, at += dimension) {
      copy(played, at, history, gradients.slotOf(trial) * w.length + at, dimension);
    }
  }

  end(): void {
    const { w, began } = this;
    if (began !== w) began.set(w);
    if (this.idle) return;
    this.oscillation?.observe(w, this.iteration);
    this.iteration++;
  }

  send(j: number, kind: string, v: Float64Array): boolean {
    if (!this.parts.send) throw new Error('agent.send needs a handler for its message in on');
    return this.parts.send(j, kind, v);
  }

  vector(width = this.dimension): Float64Array {
    return new Float64Array(this.trials * width);
  }

  private countGradient(): void {
    const { counters, sleep } = this.parts;
    const stateful = this.transforms?.stateful[0];
    if (stateful && this.estimated)
      throw new Error(
        `${stateful} keeps state, so it allows one gradient for each batch. Call agent.nextBatch() before another, or leave it out`,
      );
    this.estimated = true;
    counters[COUNTER.rowsRead] += this.rowsPerGradient * (sleep?.awakeShare ?? 1);
  }

  gradient(at = this.played): Float64Array {
    if (this.idle) return this.slope.fill(0);
    this.countGradient();
    this.gradients.gradient(this.slope, at);
    this.transforms?.gradient(this.slope);
    return this.slope;
  }

  descend(): void {
    const { w, stepSize } = this;
    const plain = this.played === w && !this.idle && !this.transforms?.changesGradients;
    if (plain && this.gradients.addGradient(w, -stepSize)) this.countGradient();
    else addScaled(w, w, -stepSize, this.gradient());
  }

  nextBatch(): void {
    this.estimated = false;
    this.gradients.nextBatch();
  }

  prox(v: Float64Array): void {
    this.proximal = true;
    this.penalty?.prox(v, this.stepSize);
  }

  /** Must be called after each iteration. An algorithm that ignored the penalty would solve another problem. */
  checkProx({ accepts }: Algorithm): void {
    if (this.proximal || this.iteration > 0 || !this.penalty || accepts?.l1) return;
    const term = this.penalty instanceof L1 ? 'l1' : 'a prox of its own';
    throw new Error(
      `the cost has ${term}, and the algorithm did not call agent.prox. If it handles that later or in its own way, declare accepts: { l1: true }`,
    );
  }

  project(v: Float64Array): void {
    if (!this.projection) return;
    for (let trial = 0; trial < this.trials; trial++) {
      if (this.projection.project(v, trial * this.dimension)) this.oscillation!.touch(trial);
    }
  }

  private seeded(name: Stream): Random[] {
    const { settings, members, trials } = this.parts;
    const state = concatenated(
      members.map(({ neighbourhood }) => {
        const owner = name === 'random' ? [neighbourhood.index] : [];
        return new Random(...trialKeys(trials, settings.seed, name, ...owner)).state;
      }),
    );
    if (!this.streamStates.has(name)) this.streamStates.set(name, state);
    return Random.over(this.streamStates.get(name)!);
  }

  private checked(trial: number, call: string): number {
    if (Number.isInteger(trial) && trial >= 0 && trial < this.trials) return trial;
    throw new Error(`agent.${call} needs a trial, from 0 to agent.trials − 1`);
  }

  random(trial: number): Random {
    const all = (this.streams.random ??= this.seeded('random'));
    const own = all[this.checked(trial, 'random(trial)')];
    return this.parts.sleep?.has(trial) ? (this.spare ??= new Random(['asleep'])) : own;
  }

  /** An agent that has missed iterations cannot know how far the others have drawn meanwhile. */
  private restartShared(): void {
    const { sharedStarts, iteration, parts } = this;
    if (!sharedStarts) return;
    this.streams.sharedRandom?.forEach((random, trial) =>
      random.restart(sharedStarts, iteration, parts.trials.first + trial, 0),
    );
  }

  sharedRandom(trial: number): Random {
    if (!this.streams.sharedRandom) {
      this.streams.sharedRandom = this.seeded('sharedRandom');
      this.restartShared();
    }
    return this.streams.sharedRandom[this.checked(trial, 'sharedRandom(trial)')];
  }

  log(name: string, trial: number, value: number): void {
    const { logs, sleep } = this.parts;
    this.checked(trial, 'log(name, trial, value)');
    if (sleep?.has(trial)) logs.curve(name);
    else logs.log(name, trial, value);
  }
}
