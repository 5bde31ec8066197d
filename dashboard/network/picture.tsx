/** The network, drawn. Links that look alike share one path, which keeps thousands of them cheap. */
import { useMemo, useState } from 'preact/hooks';
import type { GraphSummary } from '../../core/result.js';
import type { Range } from '../../report/figures/frame.js';
import { layoutOf } from '../../report/figures/layout.js';
import { groupBy, shorten, widthOf } from '../../report/format.js';
import { placeOf } from '../plots/axes.js';
import { agentColours, linkColour, slowness } from './colours.js';
import { along, arrowhead, chevron, geometryOf, targetAt, type Place } from './geometry.js';
import { factsOn, nameOf, type LinkEnds, type Scene, type NetworkElement } from './scene.js';

const MOST_LONG_NAMES = 40;
const LEAST_NAMED_RADIUS = 8;
const DASH = 16;

/** The part of each dash that is drawn: the link's share of iterations, in eighths. */
const dashOf = (inUse = 1) =>
  inUse < 1 ? Math.min(DASH - 2, 2 * Math.ceil((inUse * DASH) / 2)) : DASH;

interface Props {
  graph: GraphSummary;
  scene: Scene;
  width: number;
  /** The part of the window's height that it may take. */
  share: number;
  range?: Range;
  stragglers?: Set<string>;
  selected?: NetworkElement;
  onSelect?: (target?: NetworkElement) => void;
}

function Cross({ at, size }: { at: Place; size: number }) {
  return (
    <g class="cross" transform={`translate(${at}) scale(${size})`}>
      <circle class="glow" r="2" />
      <circle r="1" />
      <path d="M-.42-.42.42.42M-.42.42.42-.42" />
    </g>
  );
}

export function Picture(props: Props) {
  const { graph, scene, width, share, range, stragglers, selected, onSelect } = props;
  const [hovered, setHovered] = useState<NetworkElement>();
  const shape = useMemo(
    () => JSON.stringify([graph.agents, graph.edges, graph.directed, graph.positions]),
    [graph],
  );
  const layout = useMemo(() => layoutOf(graph), [shape]);
  const height = Math.round(Math.max(220, Math.min(0.85 * width, share * innerHeight)));
  const geometry = useMemo(
    () => geometryOf(graph.agents, layout, [width, height], Boolean(graph.positions)),
    [layout, width, height],
  );
  const { radius, places } = geometry;
  const at = (name: string) => places.get(name)!;
  const segment = ([a, b]: LinkEnds) => `M${at(a)}L${at(b)}`;
  const pathOf = (links: Scene['links']) => links.map(({ between }) => segment(between)).join('');
  const under = (event: MouseEvent) => targetAt(placeOf(event), geometry, graph.edges);

  const lost = new Set(scene.agents.flatMap((it) => (it.connected ? [] : it.name)));
  const byState = groupBy(scene.links, ({ state, between, inUse }) =>
    state === 'up' && (inUse === 0 || between.some((name) => lost.has(name))) ? 'down' : state,
  );
  const [up, cut, down] = ['up', 'cut', 'down'].map((state) => byState.get(state) ?? []);
  const shades = [
    ...groupBy(
      up,
      (link) => `${slowness(link.measuredMs ?? link.askedMs ?? null)} ${dashOf(link.inUse)}`,
    ),
  ].sort();
  const thickness = Math.max(0.4, Math.min(radius / 7, 60 / Math.sqrt(graph.edges.length)));
  const arrows = scene.agents
    .filter(({ connected }) => connected)
    .flatMap(({ name, waitingFor }) => waitingFor.map((it) => arrowhead(at(name), at(it), radius)));
  const arcs = useMemo(
    () =>
      (graph.directed ? graph.edges : [])
        .map(([a, b]) => chevron(at(a), at(b), Math.max(4, 0.45 * radius)))
        .join(''),
    [geometry],
  );
  const lostLast = scene.agents.toSorted((a, b) => Number(b.connected) - Number(a.connected));
  const crossSize = Math.max(width / 70, 0.45 * radius);
  const inside = radius >= LEAST_NAMED_RADIUS && graph.agents.every((it) => widthOf(it) <= 2);
  const below = !inside && graph.agents.length <= MOST_LONG_NAMES;
  const isDrawn = (target: NetworkElement) => [target].flat().every((name) => places.has(name));
  const halo = (target: NetworkElement | undefined, kind: string) => {
    if (target === undefined || !isDrawn(target)) return null;
    const isAgent = typeof target === 'string';
    const d = segment(isAgent ? [target, target] : target);
    return <path class={kind} d={d} stroke-width={isAgent ? 2.6 * radius + 8 : radius * 0.8 + 3} />;
  };

  return (
    <div class="picture">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label={`The network of ${graph.agents.length} agents`}
        class={hovered !== undefined && onSelect ? 'pointing' : ''}
        onPointerMove={(event) => setHovered(under(event))}
        onPointerLeave={() => setHovered(undefined)}
        onClick={(event) => onSelect?.(under(event))}
      >
        {halo(hovered, 'halo')}
        {halo(selected, 'halo selected')}
        <g class="links">
          {shades.map(([key, links]) => {
            const [shade, dash] = key.split(' ').map(Number);
            return (
              <path
                d={pathOf(links)}
                stroke={linkColour(shade)}
                stroke-width={thickness * (0.7 + 2 * shade ** 2)}
                stroke-dasharray={dash < DASH ? `${dash} ${DASH - dash}` : undefined}
              />
            );
          })}
        </g>
        {graph.directed && (
          <path class="arcs" d={arcs} stroke-width={Math.max(1, 0.7 * thickness)} />
        )}
        <path class="down" d={pathOf(down)} stroke-width={thickness} />
        <path class="cut" d={pathOf(cut)} stroke-width={Math.max(2, thickness)} />
        <path class="waits" d={arrows.join('')} />
        {lostLast.map(({ name, msd, connected, absent }) => {
          const { fill, ink } = agentColours(msd, range);
          return (
            <g
              class={connected ? `agent${absent ? ' absent' : ''}` : 'agent lost'}
              transform={`translate(${at(name)})`}
            >
              {stragglers?.has(name) && <circle class="straggler" r={1.22 * radius + 1.5} />}
              <circle r={radius} fill={fill} />
              {inside && (
                <text fill={ink} font-size={Math.max(10, 0.95 * radius)} dy="0.35em">
                  {shorten(name, 2)}
                </text>
              )}
              {below && (
                <text class="below" y={radius + 15}>
                  {shorten(name, 12)}
                </text>
              )}
              {!connected && <Cross at={[radius + 2, -radius - 2]} size={crossSize} />}
            </g>
          );
        })}
        {cut.map(({ between: [a, b] }) => (
          <Cross at={along(at(a), at(b), 0.5)} size={crossSize} />
        ))}
      </svg>
      {hovered !== undefined && isDrawn(hovered) && (
        <p class="hover">
          <b>{nameOf(hovered)}</b> {factsOn(scene, hovered)}
        </p>
      )}
    </div>
  );
}
