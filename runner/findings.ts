import type { CameraPath } from '../formats/agent-data/some-rows.js';
import type { Final } from '../core/agent/protocol.js';
import type { FittedModel } from '../core/result.js';
import type { RunStatus } from '../core/run-status.js';
import type { Approximation, PredictedCurves } from '../core/theory/types.js';
import type { Host } from './backend.js';
import type { StreamRecord } from './record.js';
import type { Comparison } from './regret.js';

/** What is found out about a run beside its samples. */
export interface Findings {
  status: RunStatus;
  reason?: string;
  hosts?: Host[];
  /** The agents came to their end, so the run can be replayed whatever becomes of its evaluation. */
  executed?: boolean;
  /** Its time is there to be compared, but its nodes were not at full speed. */
  cold?: boolean;
  predicted?: PredictedCurves;
  noPrediction?: string;
  approximation?: Approximation;
  comparison?: Comparison;
  cameraPaths?: CameraPath[];
  model?: FittedModel;
  /** Rows of a stream. */
  dropped?: number;
  stream?: StreamRecord;
  /** Where the agents stood when a run on a stream was stopped. */
  stoppedAt?: (Final & { iteration: number })[];
}
