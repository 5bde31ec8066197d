import { COUNTER } from '../core/measurement/measurement.js';
import { messagesBefore } from './absence.js';
import type { Run } from './run.js';

/** The counts of messages and bytes: at each sample, and last where the run blew up, if it did. */
export function trafficOf({ history, settings, lives }: Run) {
  const samples = [...history.samples, ...(history.blownUp ? [history.blownUp] : [])];
  const column = (name: keyof typeof COUNTER) => samples.map((it) => it.counters[COUNTER[name]]);
  const counted = column('messages');
  // Samples leave agents out, and a new life counts anew, so the spells say what was sent.
  const messages = lives
    ? messagesBefore(lives, settings.samples.slice(0, samples.length))
    : counted;
  const some = counted.findIndex((it) => it > 0);
  const inAll = (bytes: number[]) =>
    lives ? messages.map((it) => it * (bytes[some] / counted[some] || 0)) : bytes;
  // Under a random schedule they are means over trials.
  const [bytes, wireBytes] = [column('bytes'), column('wireBytes')].map(inAll);
  return { messages: messages.map(Math.round), bytes: bytes.map(Math.round), wireBytes };
}
