import type { ClassifierCost } from '../plugin.js';

export const softmax: ClassifierCost = {
  name: 'softmax',
  description: '−log softmax(W h)_y, over any number of classes',
  target: 'classes',
  convex: true,
};

/** The schema gives it `hidden`. */
export const mlp: ClassifierCost = {
  name: 'mlp',
  description: 'ReLU layers of the sizes in `hidden`, and then a softmax layer',
  target: 'classes',
  convex: false,
};
