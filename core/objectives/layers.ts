/** Where a classifier's weights are in w: layer after layer, and in a layer unit after unit. */
import type { Random } from '../random.js';
import type { DataShape } from './types.js';

export interface Layer {
  /** Where it starts in w. */
  at: number;
  units: number;
  /** The numbers of one unit: its weights, and then its bias if it has one. */
  span: number;
  biased: boolean;
}

/** `sizes` are the units of each layer. A linear model has one layer. */
export function layersOf({ features, intercept }: DataShape, sizes: number[]): Layer[] {
  let at = 0;
  return sizes.map((units, i) => {
    const layer = { at, units, span: i ? sizes[i - 1] + 1 : features, biased: i > 0 || intercept };
    at += units * layer.span;
    return layer;
  });
}

export const sizeOf = (layers: Layer[]) => layers.reduce((sum, it) => sum + it.units * it.span, 0);

/** Their places in w. */
export const biasesOf = (layers: Layer[]) =>
  layers
    .filter(({ biased }) => biased)
    .flatMap(({ at, units, span }) =>
      Array.from({ length: units }, (_, u) => at + (u + 1) * span - 1),
    );

/** He's start: weights from N(0, 2 / inputs). It leaves the biases as they are. */
export function drawWeights(w: Float64Array, layers: Layer[], random: Random): void {
  for (const { at, units, span, biased } of layers) {
    const inputs = span - Number(biased);
    for (let u = 0; u < units; u++) random.normals(w, at + u * span, inputs, Math.sqrt(2 / inputs));
  }
}
