import { stretchesOf } from '../vector.js';

/** One pushed field, by neighbour: the sum of all that went to it, and the last sum heard from it. */
export interface Sums {
  sent: Float64Array[];
  heard: Float64Array[];
}

export const ONLY_PUSHED =
  'where messages can be missed or late, a pushed field travels as a running sum. Push it in every iteration, and yield it a second time to mix or read it';

/**
 * Where a message can be missed or late, a pushed field travels as its running sum, so that each share
 * counts once. An algorithm need not say which fields it pushes: the first message of a field is its own
 * running sum, and by the second the agent has seen it pushed.
 */
export class RunningSums {
  /** Under the key "exchange field" stand all sums that were sent, and then all that were heard. */
  readonly state = new Map<string, Float64Array>();
  /** Views of the same, by exchange and then by field. */
  private readonly sums: (Sums | undefined)[][] = [];

  constructor(private readonly degree: number) {}

  private view(exchange: number, field: number): Sums | undefined {
    const all = this.state.get(`${exchange} ${field}`);
    if (!all) return undefined;
    const sent = all.length > 0 ? stretchesOf(all, all.length / (2 * this.degree)) : [];
    return { heard: sent.splice(this.degree), sent };
  }

  /** Gives each field's sums. It must not be called before a checkpoint is restored. */
  of(exchange: number, fields: number): (Sums | undefined)[] {
    return (this.sums[exchange] ??= Array.from({ length: fields }, (_, f) =>
      this.view(exchange, f),
    ));
  }

  /** Begins a field's sums, at 0. */
  open(exchange: number, field: number, length: number): Sums {
    this.state.set(`${exchange} ${field}`, new Float64Array(2 * this.degree * length));
    return (this.sums[exchange][field] = this.view(exchange, field)!);
  }
}
