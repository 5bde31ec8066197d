import type { Neighbourhood } from './settings.js';

/** Catches an algorithm that reads a message which is not there, and has never asked whether it is. */
export class Reads {
  private misread?: number;

  constructor(
    private readonly neighbourhood: Neighbourhood,
    private aware: boolean,
  ) {}

  missed(j: number): void {
    this.misread ??= j;
  }

  asked(): void {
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
