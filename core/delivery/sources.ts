/**
 * For each neighbour and trial, an exchange uses one message or none. The answer starts as this round's
 * message, and each of the run's sources may then change it in turn.
 */
import type { Role } from '../agent/settings.js';
import type { MessageBuffer } from './buffer.js';

/** In place of a round, these mean no message, and the stand-in from before the first round. */
export const NONE = -2;
export const START = -1;

/** One link in the exchange under way. A row is a trial of the run, or all of them where they are alike. */
export interface Answer {
  readonly j: number;
  /** Each row uses the message of this round. */
  readonly rounds: number[];
  /** This is 1 for each row whose own message goes to that neighbour. */
  readonly sends: number[];
  /** For each exchange, this is the length in bytes of a message that has all trials. */
  readonly lengths: number[];
  /** Gives that round's message of this exchange, if it is at hand. */
  get(round: number, exchange: number): MessageBuffer | undefined;
}

export interface MessageSource {
  /** Clears the rows that do not send. */
  limitSending?(answer: Answer, round: number, exchange: number): void;
  /** Changes the rounds. False if the agent must wait before it can know them. */
  choose(answer: Answer, round: number, exchange: number): boolean;
}

/** Whether every message that an answer names is at hand. */
export function isAtHand(answer: Answer, exchange: number): boolean {
  let last = NONE;
  for (const round of answer.rounds) {
    if (round >= 0 && round !== last && !answer.get(round, exchange)) return false;
    last = round;
  }
  return true;
}

/** A hub and its clients take turns. */
export function turnsOf(role: Role): MessageSource {
  const speaks = (exchange: number) => (exchange % 2 === 0) === (role === 'client');
  return {
    limitSending({ sends }, _round, exchange) {
      if (!speaks(exchange)) sends.fill(0);
    },
    choose({ rounds }, _round, exchange) {
      if (speaks(exchange)) rounds.fill(NONE);
      return true;
    },
  };
}
