import type { Catalogue } from '../catalogue.js';
import type { Exchanges } from '../delivery/delivery.js';
import { extended } from '../extended.js';
import { valuesOf, type Parameters, type Values } from '../parameters.js';
import type { Algorithm, Fields, Message, Received, State } from '../plugin.js';
import { transformNamed } from '../transforms/index.js';
import { BatchSampler } from './batch-sampler.js';
import { GaussianGradients } from './gaussian-gradients.js';
import { JoinedGradients, NO_DATA, ZERO_GRADIENTS, type Gradients } from './gradients.js';
import { Logs } from './logs.js';
import { NoLinks } from './no-links.js';
import { Recorder, type Heard } from './recorder.js';
import type { RunSettings, Trials } from './settings.js';
import { leavesOf, otherState, restore, savedUnder, type Saved, type StateTree } from './state.js';
import { checkedState, TransformChain } from './transform-chain.js';
import { View, type Member } from './view.js';

export interface BlockOptions {
  settings: RunSettings;
  /** One agent, or all of them. */
  members: Member[];
  catalogue: Catalogue;
  trials: Trials;
  optimum?: Float64Array;
}

type Steps = ReturnType<Algorithm['iterate']>;

function* afterSending(message: Message, steps: Steps): Steps {
  yield message;
  yield* steps;
}

function fieldsOf(message: Message): Fields {
  const fields = Array.isArray(message) ? message : (message as { fields?: Fields })?.fields;
  if (Array.isArray(fields) && fields.length > 0) return fields as Fields;
  throw new Error('yield a list of fields, such as [agent.w]');
}

function gradientsOf(options: BlockOptions, { sleep }: Exchanges): [Gradients, BatchSampler[]] {
  const { settings, members, catalogue, trials } = options;
  const objectives = members.flatMap(({ objective }) => objective ?? []);
  if (objectives.length === 0) return [NO_DATA, []];
  if (settings.withoutData) return [ZERO_GRADIENTS, []];
  const [estimatorOf] = settings.transforms.flatMap(({ name, parameters }) => {
    const { estimator } = transformNamed(name, catalogue);
    return estimator ? (sampler: BatchSampler) => estimator(sampler, parameters) : [];
  });
  if (members.length > 1 && !estimatorOf && GaussianGradients.serves(settings, objectives))
    return [new GaussianGradients(settings, objectives, trials), []];
  const samplers = members.map(
    ({ neighbourhood }, k) =>
      new BatchSampler({
        settings,
        neighbourhood,
        objective: objectives[k],
        trials,
        sleep,
        estimatorOf,
      }),
  );
  return [members.length > 1 ? new JoinedGradients(samplers) : samplers[0], samplers];
}

/** Runs an algorithm on a block of agents × trials, from one exchange to the next. It knows nothing of time. */
export class Block {
  readonly view: View;
  readonly recorder: Recorder;
  /** The exchange under way, or −1 before an iteration's first. */
  exchange = -1;
  /** The most times that an iteration yields. Each of the algorithm's handlers has an exchange after those. */
  readonly yields: number;
  /** Whether the last iteration has links. */
  isLinked = true;
  private readonly handlers: string[];
  private readonly settings: RunSettings;
  private readonly algorithm: Algorithm;
  /** The part of the algorithm that its role runs. */
  private readonly program: Pick<Algorithm, 'init' | 'iterate'>;
  private readonly parameters: Values<Parameters>;
  private readonly learnt: State;
  private readonly gradients: Gradients;
  private readonly transforms: TransformChain;
  private readonly logs: Logs;
  private readonly noLinks: NoLinks;
  private steps?: Steps;

  constructor(
    private readonly options: BlockOptions,
    private readonly delivery: Exchanges,
  ) {
    const { settings, members, catalogue, trials } = options;
    const [gradients, samplers] = gradientsOf(options, delivery);
    const { sleep, counters, guard } = delivery;
    const isHub = members[0].neighbourhood.role === 'hub';
    const logs = new Logs(members.length * trials.count, catalogue);
    const algorithm = catalogue.algorithm(settings.algorithm.name);
    const send = algorithm.on && this.send.bind(this);
    const parts = extended(options, { gradients, logs, counters, sleep, send });
    const view = new View(parts);
    this.settings = settings;
    this.gradients = gradients;
    this.logs = logs;
    this.view = view;
    this.noLinks = new NoLinks(guard);
    this.recorder = new Recorder(extended(parts, { view, samplers }));
    this.transforms = new TransformChain(isHub ? [] : settings.transforms, catalogue, view);
    view.transforms = this.transforms;
    delivery.setStart?.(view.w);
    this.algorithm = algorithm;
    this.handlers = Object.keys(algorithm.on ?? {});
    this.yields = settings.exchanges - this.handlers.length;
    this.program = isHub ? this.algorithm.hub! : this.algorithm;
    this.parameters = valuesOf(settings.algorithm);
    this.learnt = checkedState(this.program.init(view, this.parameters), 'its');
  }

  get state(): Record<string, StateTree> {
    return {
      view: this.view.state,
      gradients: this.gradients.state,
      transforms: this.transforms.state,
      recorder: this.recorder.state,
      logs: this.logs.curves,
      algorithm: this.learnt,
    };
  }

  /** The batches that it has taken beyond one for each iteration. */
  get extraBatches(): number {
    return this.gradients.extraBatches;
  }

  /** These are all the vectors that its algorithm and its transforms can change. */
  private get vectors(): Float64Array[] {
    const states = [this.learnt, ...Object.values(this.transforms.state)];
    return [this.view.w, ...states.flatMap((state) => Object.values(state).flat())];
  }

  skipTo(iteration: number): void {
    if (iteration > this.view.iteration) this.gradients.skipTo?.(iteration);
    this.view.iteration = iteration;
  }

  /** `state` has the block's own. */
  restore(state: StateTree, saved: Saved): void {
    if (savedUnder(saved, 'algorithm').length !== leavesOf(this.learnt).length) throw otherState();
    restore(state, saved);
  }

  /** Says where an error arose. */
  failure(error: unknown): Error {
    const { view, options } = this;
    const who = options.members.length > 1 ? '' : `agent ${view.name}, `;
    const reason = options.catalogue.explain(error);
    return new Error(`${who}iteration ${view.iteration}: ${reason}`, { cause: error });
  }

  /** Starts an iteration. False if a stream does not have its rows yet. An `idle` one needs none, and is not counted. */
  begin(idle = false): boolean {
    const { view, settings, delivery } = this;
    if (!idle && !this.gradients.advance(view.iteration)) return false;
    this.isLinked = idle || (view.iteration + 1) % settings.roundLength === 0;
    view.begin(idle);
    delivery.begin?.(view.iteration);
    delivery.sleep?.remember(this.vectors);
    if (settings.regret) this.recorder.recordLoss();
    const steps = this.program.iterate(view, this.learnt, this.parameters);
    this.steps = settings.measuresOnly ? afterSending([view.played], steps) : steps;
    return true;
  }

  /** Runs to the next exchange and gives true, or to the iteration's end. The delivery must be ready. */
  proceed(): boolean {
    const { settings, delivery, transforms, isLinked: linked } = this;
    let step: IteratorResult<Message, void>;
    if (this.exchange < 0) step = this.steps!.next(undefined as unknown as Received);
    else {
      const received = delivery.open();
      if (settings.regret && this.exchange === 0) this.recorder.recordExcess(received as Heard);
      step = this.steps!.next(transforms.receive(received));
      delivery.close?.();
    }
    while (!step.done) {
      const message = step.value;
      const fields = fieldsOf(message);
      if (++this.exchange >= this.yields) {
        const declared = this.yields - Number(settings.measuresOnly);
        throw new Error(`it declares exchanges: ${declared}, but yielded ${declared + 1} times`);
      }
      if (linked) {
        const to = 'to' in message ? message.to : undefined;
        if (to && !this.algorithm.selective)
          throw new Error('an algorithm that yields `to` must declare selective: true');
        const sent = settings.measuresOnly ? fields : transforms.send(fields, this.exchange);
        delivery.post(this.exchange, sent, to);
        return true;
      }
      step = this.steps!.next(this.noLinks.open(fields));
    }
    if (linked) delivery.endRound?.(this.exchange + 1);
    this.end();
    return false;
  }

  private end(): void {
    const { view, delivery } = this;
    this.exchange = -1;
    this.steps = undefined;
    view.checkProx(this.algorithm);
    delivery.guard.check();
    delivery.sleep?.undo(this.vectors);
    view.end();
    this.recorder.checkDivergence();
  }

  private send(j: number, kind: string, v: Float64Array): boolean {
    const { view, handlers } = this;
    const exchange = this.yields + handlers.indexOf(kind);
    if (!this.learnt)
      throw new Error('agent.send cannot be called in init, which comes before the links');
    if (exchange < this.yields) throw new Error(`agent.send: there is no handler "${kind}" in on`);
    if (!view.neighbours[j] || !(v instanceof Float64Array) || !v.length || v.length % view.trials)
      throw new Error(
        "write agent.send(j, kind, v), with a neighbour's place and an agent.vector()",
      );
    if (this.steps && !this.isLinked) return false;
    const [sent] = this.transforms.sent([v], exchange);
    return this.delivery.sendTo!(j, exchange, sent as Float64Array);
  }

  /** Runs a handler, between two iterations. */
  handle(j: number, exchange: number, v: Float64Array): void {
    const kind = this.handlers[exchange - this.yields];
    this.algorithm.on![kind](this.view, this.learnt, j, v, this.parameters);
  }

  lose(j: number): void {
    this.algorithm.onLost?.(this.view, this.learnt, j, this.parameters);
  }
}
