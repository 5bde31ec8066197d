/**
 * Long computations await this often. Whoever owns the clock makes it give the event loop a turn
 * every few milliseconds, and throw when the work is cancelled.
 */
export type MaybeYield = () => Promise<void> | void;
