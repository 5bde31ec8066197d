/** What a change of the network did, in the words of a run's events. */
import type { Delay } from './delay-schema.js';
import { meanMsOf } from './pace.js';
import type { ComputeTime, Network } from './schema.js';
import { listed } from '../text.js';
import { differ, endsOf, ownPaceOf, paceOf, pacesOf, type Moment } from './timeline.js';

type Override = Network['links'][number];
type Laws = Partial<Pick<Network, 'delay' | 'loss' | 'bandwidthMbps'>>;

interface Phrase {
  text: string;
  /** It ends a disturbance. */
  mends?: boolean;
}

function delayText(delay: Delay): string {
  switch (delay.kind) {
    case 'constant':
      return `${delay.ms} ms`;
    case 'uniform':
      return `${delay.minMs} to ${delay.maxMs} ms`;
    case 'normal':
      return `${delay.meanMs} ± ${delay.stdMs} ms`;
    case 'exponential':
      return `exponential, mean ${delay.meanMs} ms`;
    case 'lognormal':
      return `lognormal, median ${delay.medianMs} ms`;
    case 'pareto':
      return `Pareto, from ${delay.minMs} ms`;
    default:
      return 'as measured';
  }
}

const paceText = (time: ComputeTime) => (typeof time === 'number' ? `${time} ms` : delayText(time));

function lawChanges(before: Laws, after: Laws): string[] {
  const { delay, loss, bandwidthMbps: rate } = after;
  const share = (part: number) => `${Number((100 * part).toPrecision(6))}%`;
  const lost = typeof loss === 'object' ? `${share(loss.rate)} in bursts` : share(loss ?? 0);
  return [
    differ(before.delay, delay) && `delay ${delayText(delay!)}`,
    differ(before.loss, loss) && `loss ${lost}`,
    before.bandwidthMbps !== rate && `bandwidth ${rate ? `${rate} Mbit/s` : 'unlimited'}`,
  ].filter((it) => it !== false);
}

/** By direction, as JSON. The last that applies wins, field by field. */
function overridesOf({ links }: Network): Map<string, Override> {
  const all = new Map<string, Override>();
  for (const link of links) {
    const { between, from, to, ...own } = link;
    const ends = endsOf(link);
    for (const arc of between ? [ends, ends.toReversed()] : [ends])
      all.set(JSON.stringify(arc), { ...all.get(JSON.stringify(arc)), ...own });
  }
  return all;
}

function linkChanges(before: Network, after: Moment, order: (name: string) => number): Phrase[] {
  const [was, now, given] = [before, after.network, after.own].map(overridesOf);
  const lawsIn = ({ delay, loss, bandwidthMbps }: Override = {}) => [delay, loss, bandwidthMbps];
  const inForce = ({ delay, loss, bandwidthMbps }: Network, own?: Override) => ({
    ...{ delay, loss, bandwidthMbps },
    ...own,
  });
  const changeOf = (arc: string) => {
    if (!differ(lawsIn(was.get(arc)), lawsIn(now.get(arc)))) return '';
    if (!differ(lawsIn(now.get(arc)), lawsIn(after.live ? given.get(arc) : undefined)))
      // The end of a cut is an event of its own.
      return was.get(arc)?.cut && !now.get(arc)?.cut ? '' : 'healed';
    const laws = [inForce(before, was.get(arc)), inForce(after.network, now.get(arc))] as const;
    return lawChanges(...laws).join(', ');
  };
  return [...new Set([...was.keys(), ...now.keys()])].flatMap((arc) => {
    const [from, to]: string[] = JSON.parse(arc);
    const change = changeOf(arc);
    const both = change === changeOf(JSON.stringify([to, from]));
    if (!change || (both && order(from) > order(to))) return [];
    const name = [from, to].join(both ? '–' : '→');
    return change === 'healed'
      ? { text: `healed ${name}`, mends: true }
      : { text: `${name} ${change}` };
  });
}

function paceChanges(before: Network, { network, own, live }: Moment): Phrase[] {
  const named = [before, network].flatMap((it) => Object.keys(pacesOf(it).agents));
  return [...new Set(named)].flatMap((agent) => {
    const [was, now] = [before, network].map((it) => paceOf(it, agent));
    if (!differ(was, now)) return [];
    const restored = live
      ? !differ(now, paceOf(own, agent))
      : ownPaceOf(network, agent) === undefined;
    return restored && meanMsOf(now) < meanMsOf(was)
      ? { text: `agent ${agent} recovered`, mends: true }
      : { text: `agent ${agent} takes ${paceText(now)}` };
  });
}

/** Undefined if nothing differs but cuts. `order` gives an agent's place in the graph. */
export function describeChange(before: Network, after: Moment, order: (name: string) => number) {
  const { network } = after;
  const pace = pacesOf(network).default;
  const general = [
    ...lawChanges(before, network),
    ...(differ(pace, pacesOf(before).default) ? [`iterations take ${paceText(pace)}`] : []),
    ...(network.stallTimeoutMs === before.stallTimeoutMs
      ? []
      : [`stall timeout ${network.stallTimeoutMs} ms`]),
  ];
  const phrases: Phrase[] = [
    ...general.map((text) => ({ text })),
    ...linkChanges(before, after, order),
    ...paceChanges(before, after),
  ];
  if (phrases.length === 0) return undefined;
  const kind = phrases.every(({ mends }) => mends) ? ('heal' as const) : ('network' as const);
  return { kind, detail: listed(phrases.map(({ text }) => text)) };
}
