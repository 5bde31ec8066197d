import type { Catalogue } from '../catalogue.js';
import type { Declared } from '../parameters.js';
import type { AgentView, Fields, Received, State } from '../plugin.js';
import { transformNamed } from '../transforms/index.js';
import type { TransformRecord } from '../transforms/types.js';
import type { RunSettings } from './settings.js';

interface Step {
  transform: TransformRecord;
  parameters: Declared;
  state: State;
}

/** Throws unless `init` has given vectors that can be saved. */
export function checkedState(state: State, owner: string): State {
  if (!state) throw new Error(`${owner} init must return its state, or {} if it has none`);
  const isVector = (value: unknown) => value instanceof Float64Array;
  const odd = Object.keys(state).find((name) => ![state[name]].flat().every(isVector));
  if (odd) throw new Error(`${owner} state "${odd}" is not a vector, so it could not be saved`);
  return state;
}

const copyOf = (fields: Fields) =>
  fields.map((field) =>
    field instanceof Float64Array ? field.slice() : field.map((it) => it.slice()),
  );

/** Applies a run's transforms in order, and knows none of them. */
export class TransformChain {
  /** The options that change the gradient and keep state, and so must see each batch once. */
  readonly stateful: string[];
  readonly changesGradients: boolean;
  private readonly steps: Step[];
  private readonly changesSending: boolean;
  private readonly changesCombining: boolean;
  /** The fields of the exchange under way, as the algorithm yielded them. */
  private yielded: Fields = [];
  private exchange = 0;

  constructor(
    settings: RunSettings['transforms'],
    catalogue: Catalogue,
    private readonly agent: AgentView,
  ) {
    const steps = (this.steps = settings.map(({ name, parameters }) => {
      const transform = transformNamed(name, catalogue);
      const state = transform.init ? transform.init(agent, parameters) : {};
      return { transform, parameters, state: checkedState(state, `the transform ${name}'s`) };
    }));
    this.stateful = steps
      .filter(({ transform: it, state }) => it.estimator ?? (it.gradient && Object.keys(state)[0]))
      .map(({ transform }) => transform.option?.key ?? transform.name);
    this.changesGradients = steps.some(({ transform }) => transform.gradient);
    this.changesSending = steps.some(({ transform }) => transform.send);
    this.changesCombining = steps.some(({ transform }) => transform.combine);
  }

  /** A transform may be listed twice, so each has its place in its name. */
  get state(): Record<string, State> {
    return Object.fromEntries(this.steps.map((it, i) => [`${i} ${it.transform.name}`, it.state]));
  }

  gradient(g: Float64Array): void {
    for (const { transform, state, parameters } of this.steps)
      transform.gradient?.(g, this.agent, state, parameters);
  }

  /** Gives what is sent in place of the fields that the algorithm yielded. */
  send(fields: Fields, exchange: number): Fields {
    this.exchange = exchange;
    if (this.changesCombining) this.yielded = copyOf(fields);
    return this.sent(fields, exchange);
  }

  /** The same for a message that is not combined. */
  sent(fields: Fields, exchange: number): Fields {
    if (!this.changesSending) return fields;
    const sent = copyOf(fields);
    for (const { transform, state, parameters } of this.steps)
      sent.forEach((vectors, field) => {
        for (const v of [vectors].flat())
          transform.send?.(v, this.agent, state, parameters, { exchange, field });
      });
    return sent;
  }

  /** Gives what the algorithm sees in place of the messages that were received. */
  receive(received: Received): Received {
    if (!this.changesCombining) return received;
    const combined =
      (kind: 'mix' | 'push') =>
      (out: Float64Array, field = 0) => {
        received[kind](out, field);
        const own = this.yielded[field] as Float64Array;
        const combination = { kind, exchange: this.exchange, field, own, received };
        for (const { transform, state, parameters } of this.steps)
          transform.combine?.(out, this.agent, state, parameters, combination);
      };
    return {
      mix: combined('mix'),
      push: combined('push'),
      has: (j, trial) => received.has(j, trial),
      weight: (j, trial) => received.weight(j, trial),
      from: (j, field) => received.from(j, field),
      age: (j, trial) => received.age(j, trial),
    };
  }
}
