import { bearing } from './bearing.js';
import { leastSquares } from './least-squares.js';
import { logistic } from './logistic.js';

export const builtInCosts = [leastSquares, logistic, bearing];
