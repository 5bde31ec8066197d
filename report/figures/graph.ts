import * as Plot from '@observablehq/plot';
import type { LinkResult } from '../../core/result.js';
import { groupBy, percentage, shorten, widthOf } from '../format.js';
import { axis, border, draw, equalRanges, type Canvas, type Drawing } from './frame.js';
import { edgeIndices, layoutOf, type DrawnGraph } from './layout.js';
import { COLOURS } from './style.js';

const MOST_AGENTS = 300;
const MOST_PLACED_AGENTS = 2000;
const MOST_EDGES = 5000;
const MOST_NAMES = 50;
const MOST_SHARES = 20;

export function isDrawable({ agents, edges, positions }: DrawnGraph): boolean {
  const most = positions ? MOST_PLACED_AGENTS : MOST_AGENTS;
  return agents.length <= most && edges.length <= MOST_EDGES;
}

/** For each edge, the share of iterations in which it was in use: over both directions, unless it is an arc. */
function sharesOf({ edges, directed }: DrawnGraph, links: LinkResult[]): number[] {
  const shares = new Map(links.map(({ from, to, inUse }) => [JSON.stringify([from, to]), inUse!]));
  const of = (ends: string[]) => shares.get(JSON.stringify(ends)) ?? 0;
  return edges.map((ends) => (directed ? of(ends) : (of(ends) + of(ends.toReversed())) / 2));
}

/** Arcs end in an arrowhead at the rim of their agent, and two opposite ones bend apart. */
function linkMarks(graph: DrawnGraph, points: number[][], radius: number, shares?: number[]) {
  const { edges, directed } = graph;
  const width = edges.length > 300 ? 0.5 : 1.1;
  const ends = edgeIndices(graph);
  if (!directed && !shares) {
    const segments = ends.flatMap(([a, b]) => [points[a], points[b], [NaN, NaN]]);
    return Plot.line(segments, { strokeOpacity: 0.4, strokeWidth: width });
  }
  const present = new Set(ends.map(String));
  const most = Math.max(...(shares ?? [1]));
  const links = ends.map(([a, b], i) => {
    const [[x1, y1], [x2, y2], share] = [points[a], points[b], shares?.[i] ?? 1];
    return { x1, y1, x2, y2, share, bent: directed && present.has(`${b},${a}`) };
  });
  const arrows = [...groupBy(links, ({ share, bent }) => `${share > 0} ${bent}`).values()].map(
    (alike) =>
      Plot.arrow(alike, {
        ...{ x1: 'x1', y1: 'y1', x2: 'x2', y2: 'y2', inset: radius + 2, strokeOpacity: 0.55 },
        headLength: directed ? Math.min(7, 3 + radius) : 0,
        bend: alike[0].bent ? 10 : 0,
        strokeDasharray: alike[0].share > 0 ? undefined : '2 4',
        strokeWidth: ({ share }) => width * (shares && share > 0 ? 0.5 + (2 * share) / most : 1),
      }),
  );
  // Off the middle, where the chords of a circle cross.
  const labels = Plot.text(shares && edges.length <= MOST_SHARES ? links : [], {
    x: ({ x1, x2, bent }) => x1 + (bent ? 0.28 : 0.4) * (x2 - x1),
    y: ({ y1, y2, bent }) => y1 + (bent ? 0.28 : 0.4) * (y2 - y1),
    text: ({ share }) => percentage(share),
    ...{ fontSize: 11, fill: 'currentColor', stroke: 'white' },
  });
  return [arrows, labels];
}

/** With a run's `links`, it shows how much each was in use. */
export function graphFigure(canvas: Canvas, graph: DrawnGraph, links?: LinkResult[]): Drawing {
  const { agents } = graph;
  const points = layoutOf(graph);
  const named = agents.length <= MOST_NAMES;
  const inside = named && agents.every((name) => widthOf(name) <= 2);
  const [across, upward] = [named && !inside ? 36 : 10, 16];
  const [x, y] = equalRanges(points, canvas.width - 2 * across, canvas.height - 2 * upward);
  const radius = inside ? 10 : agents.length > 150 ? 2 : 4.5;
  const text = agents.map((name) => shorten(name, 14));
  const names = inside ? { fill: 'white' } : { dy: -12 };
  const marks = [
    linkMarks(graph, points, radius, links && sharesOf(graph, links)),
    Plot.dot(points, { fill: COLOURS[0], r: radius }),
    named ? Plot.text(points, { text, fontSize: 11, ...names }) : null,
  ];
  const margins = {
    marginLeft: across,
    marginRight: across,
    marginTop: upward,
    marginBottom: upward,
  };
  return draw(canvas, { ...margins, axis: null, x: { domain: x }, y: { domain: y }, marks }, []);
}

/** For a graph too large to draw. */
export function degreesFigure(canvas: Canvas, graph: DrawnGraph): Drawing {
  const degrees = graph.agents.map(() => 0);
  for (const end of edgeIndices(graph).flat()) degrees[end]++;
  const counts = [...groupBy(degrees, String).values()].map((alike) => [alike[0], alike.length]);
  const marks = [
    Plot.ruleX(counts, { x: '0', y: '1', stroke: COLOURS[0], strokeWidth: 2 }),
    Plot.dot(counts, { fill: COLOURS[0] }),
    border(),
  ];
  const x = axis(graph.directed ? 'Arcs in and out' : 'Neighbours', canvas.width, {
    zero: true,
    inset: 12,
  });
  const y = axis('Agents', canvas.height, { zero: true, insetTop: 12 });
  return draw(canvas, { x, y, marks }, []);
}
