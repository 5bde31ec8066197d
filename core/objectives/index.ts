import { bearing } from './bearing.js';
import { mlp, softmax } from './classifiers.js';
import { leastSquares } from './least-squares.js';
import { logistic } from './logistic.js';

export const builtInCosts = [leastSquares, logistic, softmax, mlp, bearing];
