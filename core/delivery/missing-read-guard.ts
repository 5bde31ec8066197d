import type { Neighbourhood } from '../agent/settings.js';

/** Catches an algorithm that reads a message which is not there, and has never asked whether it is. */
export class MissingReadGuard {
  private misread?: number;

  constructor(
    private readonly neighbourhood: Neighbourhood,
    private aware: boolean,
    private readonly trialsDiffer: boolean,
  ) {}

  missed(j: number): void {
    this.misread ??= j;
  }

  asked(trial?: number): void {
    if (trial === undefined && this.trialsDiffer)
      throw new Error('each trial has its own links, so received.has and weight need a trial');
    this.aware = true;
  }

  /** At the end of an iteration. */
  check(): void {
    if (this.misread === undefined || this.aware) return;
    const { name } = this.neighbourhood.neighbours[this.misread];
    throw new Error(
      `it read from agent ${name}, who has no message for it in this iteration. Ask received.has(j, trial) first`,
    );
  }
}
