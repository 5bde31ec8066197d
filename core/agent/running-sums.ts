import { bytesOf, concatenated, numbersOf, stretchesOf } from '../vector.js';

/** One pushed field, by neighbour: the sum of all that went to it, and the last sum heard from it. */
export interface Sums {
  sent: Float64Array[];
  heard: Float64Array[];
}

const KEY = /^pushed (\d+) (\d+)$/;

/**
 * Where a message can be missed, a pushed field travels as its running sum, so that a missed share comes
 * with the next message. An algorithm need not say which fields it pushes: the first message of a field
 * is its own running sum, and by the second the agent has seen it pushed.
 */
export class RunningSums {
  /** By exchange, and then by field. */
  private readonly sums: (Sums | undefined)[][] = [];

  constructor(private readonly neighbours: number) {}

  of(exchange: number): (Sums | undefined)[] {
    return (this.sums[exchange] ??= []);
  }

  /** Begins a field's sums, at 0. */
  open(exchange: number, field: number, length: number): Sums {
    const zeros = () => Array.from({ length: this.neighbours }, () => new Float64Array(length));
    return (this.of(exchange)[field] = { sent: zeros(), heard: zeros() });
  }

  save(named: Record<string, Uint8Array>): void {
    this.sums.forEach((fields, exchange) =>
      fields.forEach((sums, field) => {
        named[`pushed ${exchange} ${field}`] = bytesOf(
          concatenated([...sums!.sent, ...sums!.heard]),
        );
      }),
    );
  }

  restore(named: Record<string, Uint8Array>): void {
    for (const [name, bytes] of Object.entries(named)) {
      const [, exchange, field] = KEY.exec(name) ?? [];
      if (!field || this.neighbours === 0) continue;
      const all = numbersOf(bytes);
      const sent = stretchesOf(all, all.length / (2 * this.neighbours));
      this.of(+exchange)[+field] = { heard: sent.splice(this.neighbours), sent };
    }
  }
}
