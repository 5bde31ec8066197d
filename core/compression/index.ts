import { float32 } from './float32.js';
import { qsgd, quantize, sign } from './scaled.js';
import { randomK, topK } from './sparse.js';

export const builtInCompressors = [float32, topK, randomK, sign, quantize, qsgd];
