import { extended } from '../extended.js';
import { addScaled, stretchesOf } from '../vector.js';
import type { StateTree } from './state.js';

/** Where a block's gradients come from. A row is one trial of one agent, and an agent's rows stand together. */
export interface Gradients {
  /** How many rounds' feedback can be under way. */
  readonly depth: number;
  /** Batches taken beyond one for each iteration. */
  readonly extraBatches: number;
  /** Memory for the iterates, if they must be in a certain place. */
  readonly w?: Float64Array;
  readonly state: StateTree;
  /** Moves on to an iteration. False, with nothing changed, if a stream does not have its rows yet. */
  advance(iteration: number): boolean;
  /** The iterations before this one were passed over, so none of them has feedback to come. */
  skipTo?(iteration: number): void;
  /** Which of the last `depth` iterations a row learns from. */
  slotOf(row: number): number;
  /** Every row's gradient at its point in `w`. */
  gradient(out: Float64Array, w: Float64Array): void;
  /** Adds `scale` times its gradient to every row's point. False where that takes two passes. */
  addGradient(w: Float64Array, scale: number): boolean;
  nextBatch(): void;
  /** Σ |w_i| of its own `w`, where it has a faster way. */
  absoluteSum?(): number;
}

/** The gradients of several agents, each from its own source and with no late feedback. */
export class JoinedGradients implements Gradients {
  readonly depth = 1;
  private readonly stretches = new WeakMap<Float64Array, Float64Array[]>();
  private scratch?: Float64Array;

  constructor(private readonly parts: Gradients[]) {}

  get extraBatches(): number {
    return this.parts[0].extraBatches;
  }

  get state(): StateTree {
    return this.parts.map(({ state }) => state);
  }

  private split(vector: Float64Array): Float64Array[] {
    const { stretches, parts } = this;
    if (!stretches.has(vector))
      stretches.set(vector, stretchesOf(vector, vector.length / parts.length));
    return stretches.get(vector)!;
  }

  advance(iteration: number): boolean {
    return this.parts.every((part) => part.advance(iteration));
  }

  slotOf(): number {
    return 0;
  }

  gradient(out: Float64Array, w: Float64Array): void {
    const outs = this.split(out);
    this.split(w).forEach((own, k) => this.parts[k].gradient(outs[k], own));
  }

  addGradient(w: Float64Array, scale: number): boolean {
    this.split(w).forEach((own, k) => {
      if (this.parts[k].addGradient(own, scale)) return;
      this.parts[k].gradient((this.scratch ??= own.slice()), own);
      addScaled(own, own, scale, this.scratch);
    });
    return true;
  }

  nextBatch(): void {
    for (const part of this.parts) part.nextBatch();
  }
}

const refuse = (): never => {
  throw new Error('a hub has no data, and so no gradient');
};

export const NO_DATA: Gradients = {
  depth: 1,
  extraBatches: 0,
  state: undefined,
  advance: () => true,
  slotOf: () => 0,
  gradient: refuse,
  addGradient: refuse,
  nextBatch: refuse,
};

export const ZERO_GRADIENTS: Gradients = extended(NO_DATA, {
  gradient: (out: Float64Array) => void out.fill(0),
  addGradient: () => true,
});
