import { COUNTER } from '../measurement/measurement.js';
import { wireBytes } from '../network/framing.js';
import type { Codec } from './codec.js';
import type { Links } from './links.js';
import type { Shape } from './outbox.js';

/** Counts a message to some neighbours. Where trials have links of their own, one trial's is the mean over them. */
export function countTraffic(
  counters: Float64Array,
  { widths, trialBytes, allBytes }: Shape,
  neighbours: number,
  codec: Codec,
  links?: Links,
): void {
  let messages = links ? 0 : neighbours;
  let sent = messages * allBytes;
  for (let j = 0; links && j < neighbours; j++) {
    const rows = links.rowsTo(j);
    messages += rows / links.rows;
    if (rows === links.rows) sent += allBytes;
    else if (rows > 0) sent += wireBytes(codec.byteLength(widths, rows));
  }
  counters[COUNTER.messages] += messages;
  counters[COUNTER.bytes] += messages * trialBytes;
  counters[COUNTER.wireBytes] += sent;
}
