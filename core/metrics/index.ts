import { centroidError, disagreement, msd } from './deviation.js';
import { distanceToTruth } from './distance.js';
import { gradientNorm } from './gradient-norm.js';
import { loss, suboptimality } from './loss.js';
import { discrepancy, regret } from './online.js';
import { agentsPresent } from './presence.js';
import { zeroCoefficients } from './sparsity.js';
import { testScores, validationScores } from './test-scores.js';

/** In the order in which they are shown. */
export const builtInMetrics = [
  msd,
  centroidError,
  disagreement,
  regret,
  discrepancy,
  distanceToTruth,
  loss,
  suboptimality,
  gradientNorm,
  zeroCoefficients,
  ...testScores,
  ...validationScores,
  agentsPresent,
];
