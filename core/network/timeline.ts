/** The conditions in force over a run: the experiment's own, with what was done by hand laid over them. */
import type { Change, ComputeTime, Disturbance, Network } from './schema.js';

type Override = Network['links'][number];
type Pair = readonly string[];

/** Made while the run goes on: it either replaces whole fields, or disturbs one link or agent. */
export type LiveChange = Change | (Disturbance & { atMs: number });

export interface Layers {
  /** By the experiment and its schedule alone. */
  own: Network;
  /** With the fields that live changes have replaced. */
  replaced: Network;
  /** The disturbances, which no scheduled change undoes. */
  links: Override[];
  paces: Record<string, ComputeTime>;
}

export interface Moment extends Layers {
  atMs: number;
  /** Whether a live change made it. */
  live: boolean;
  /** All layers together. */
  network: Network;
}

export const pacesOf = ({ computeMs }: Pick<Network, 'computeMs'>) =>
  typeof computeMs === 'number' || 'kind' in computeMs
    ? { default: computeMs, agents: {} }
    : computeMs;

/** The time of an agent's iteration, where it has one of its own. */
export function ownPaceOf(network: Network, agent: string): ComputeTime | undefined {
  const { agents } = pacesOf(network);
  return Object.hasOwn(agents, agent) ? (agents as Layers['paces'])[agent] : undefined;
}

export const paceOf = (network: Network, agent: string) =>
  ownPaceOf(network, agent) ?? pacesOf(network).default;

export const differ = (a: unknown, b: unknown) =>
  a !== b && JSON.stringify(a) !== JSON.stringify(b);

export const endsOf = ({ between, from, to }: Override) => between ?? [from!, to!];
export const isOn = (pair: Pair) => (link: Override) =>
  endsOf(link).every((it) => pair.includes(it));

const offLink = (links: Override[], pair: Pair) => links.filter((it) => !isOn(pair)(it));
const without = (paces: Layers['paces'], agent: string) =>
  Object.fromEntries(Object.entries(paces).filter(([name]) => name !== agent));
const withPaces = (network: Network, agents: Layers['paces']): Network => ({
  ...network,
  computeMs: { ...pacesOf(network), agents },
});

/** Back to what the experiment gives the link, and uncut. */
function healed({ own, replaced, links, paces }: Layers, pair: Pair): Layers {
  const given = own.links.filter(isOn(pair)).map(({ cut, ...link }) => link);
  const mended = (it: Network) => ({ ...it, links: [...offLink(it.links, pair), ...given] });
  return { own: mended(own), replaced: mended(replaced), links: offLink(links, pair), paces };
}

/** Back to the pace that the experiment gives it, or to the others' if it has that already. */
function recovered(layers: Layers, agent: string): Layers {
  const disturbed = differ(paceOf(together(layers), agent), paceOf(layers.own, agent));
  const given = disturbed ? ownPaceOf(layers.own, agent) : undefined;
  const mended = (it: Network) =>
    withPaces(it, {
      ...without(pacesOf(it).agents, agent),
      ...(given !== undefined && { [agent]: given }),
    });
  const [own, replaced] = [layers.own, layers.replaced].map(mended);
  return { own, replaced, links: layers.links, paces: without(layers.paces, agent) };
}

function disturbed(layers: Layers, disturbance: Disturbance): Layers {
  const { own, replaced, links, paces } = layers;
  const onLink = (between: [string, string], more: Override) => ({
    ...layers,
    links: [...offLink(links, between), { ...links.find(isOn(between)), between, ...more }],
  });
  switch (disturbance.action) {
    case 'slow':
      return onLink(disturbance.link, { delay: { kind: 'constant', ms: disturbance.ms } });
    case 'cut':
      return onLink(disturbance.link, { cut: true });
    case 'heal':
      return healed(layers, disturbance.link);
    case 'straggle':
      return { ...layers, paces: { ...paces, [disturbance.agent]: disturbance.ms } };
    case 'recover':
      return recovered(layers, disturbance.agent);
    case 'heal-all': {
      const restored = withPaces({ ...replaced, links: own.links }, pacesOf(own).agents);
      return { own, replaced: restored, links: [], paces: {} };
    }
  }
}

function changed(network: Network, { atMs, partitions, ...fields }: Change): Network {
  const merged = { ...network, ...fields };
  return { ...merged, bandwidthMbps: merged.bandwidthMbps ?? undefined };
}

function after(layers: Layers, change: LiveChange, live: boolean): Layers {
  if ('action' in change) return disturbed(layers, change);
  const { own, replaced, links, paces } = layers;
  return {
    own: live ? own : changed(own, change),
    replaced: changed(replaced, change),
    links: live && change.links ? [] : links,
    paces: live && change.computeMs !== undefined ? {} : paces,
  };
}

function together({ replaced, links, paces }: Layers): Network {
  const network = { ...replaced, links: [...replaced.links, ...links] };
  return Object.keys(paces).length > 0
    ? withPaces(network, { ...pacesOf(replaced).agents, ...paces })
    : network;
}

/** The start, and then a moment for each change in the order of time. */
export function momentsOf({ changes = [], ...network }: Network, live: LiveChange[]): Moment[] {
  const all = [...changes, ...live].map((change, i) => ({ change, live: i >= changes.length }));
  const moments: Moment[] = [
    { atMs: 0, live: false, network, own: network, replaced: network, links: [], paces: {} },
  ];
  for (const { change, live } of all.sort((a, b) => a.change.atMs - b.change.atMs)) {
    const layers = after(moments.at(-1)!, change, live);
    moments.push({ ...layers, atMs: change.atMs, live, network: together(layers) });
  }
  return moments;
}
