export const RUN_STATUSES = ['running', 'completed', 'diverged', 'failed', 'cancelled'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** Whether a run came to its own end. Divergence is a finding. */
export const hasEnded = ({ status }: { status: RunStatus }) =>
  status === 'completed' || status === 'diverged';
