import { InputError } from '../errors.js';
import type { Delay } from './delay-schema.js';
import { counted, listed, suggestion } from '../text.js';

type Measured = Extract<Delay, { kind: 'matrix' }>;

const refusal = (key: string, detail: string) => new InputError(detail, `network.delay${key}`);

/** Each agent's row of the matrix. */
function rowsOf({ labels, sites }: Measured, agents: string[]): number[] {
  const row = new Map(labels.map((label, i) => [label.normalize(), i]));
  const repeated = labels.filter((label, i) => row.get(label.normalize()) !== i);
  if (repeated.length > 0) throw refusal('.labels', `lists ${listed(repeated)} more than once.`);
  if (sites && sites.length !== agents.length) {
    throw refusal(
      '.sites',
      `has ${counted(sites.length, 'site')} for ${counted(agents.length, 'agent')}. ` +
        `Give one for each, in the order ${listed(agents)}.`,
    );
  }
  const wanted = (sites ?? agents).map((site) => site.normalize());
  const unknown = [...new Set(wanted.filter((site) => !row.has(site)))];
  if (unknown.length > 0) {
    const advice = sites ? '' : " Name the agents after them, or list each agent's site here.";
    const near = unknown[0].length > 2 ? suggestion(unknown[0], labels) : '';
    throw refusal(
      '.sites',
      `no times were measured for ${listed(unknown)}.${near} ` +
        `The sites are ${listed(labels, 20)}.${advice}`,
    );
  }
  return wanted.map((site) => row.get(site)!);
}

/**
 * One-way milliseconds between agents, by their places. A pair measured in one direction only takes
 * that time both ways. The function throws for a pair with no time, so call it for every link
 * before a run: pairs that no edge joins need none.
 */
export function measuredDelays(
  delay: Measured,
  agents: string[],
): (from: number, to: number) => number {
  const { labels, ms } = delay;
  const size = labels.length;
  if (ms.length !== size || ms.some((row) => row.length !== size)) {
    throw refusal('.ms', `must be ${size} × ${size}: a row and a column for each label.`);
  }
  const rows = rowsOf(delay, agents);
  return (from, to) => {
    const [i, j] = [rows[from], rows[to]];
    const time = ms[i][j] ?? ms[j][i];
    if (time === null) {
      throw refusal(
        '',
        `no time was measured between ${labels[i]} and ${labels[j]}, which the link from agent ` +
          `${agents[from]} to ${agents[to]} needs. Add it, or give that link a delay in network.links.`,
      );
    }
    return delay.roundTrip ? time / 2 : time;
  };
}

/** The places of the times of 0 whose opposite is more, and a sentence on them if there are any. */
export function oneSidedZeros({ labels, ms }: Pick<Measured, 'labels' | 'ms'>) {
  const places = ms.flatMap((row, k) =>
    row.flatMap((time, l) => (time === 0 && ms[l][k] ? [[k, l]] : [])),
  );
  if (places.length === 0) return { places };
  const pairs = listed(places.map(([k, l]) => `${labels[k]} → ${labels[l]}`));
  return { places, text: `There is a delay of 0 opposite a measured one, for ${pairs}.` };
}
