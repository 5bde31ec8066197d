/** Where agents stand in the picture, and what a pointer is on. */
import { extent } from '../../report/format.js';
import type { LinkEnds, NetworkElement } from './scene.js';

export type Place = [number, number];

export interface Geometry {
  width: number;
  height: number;
  radius: number;
  places: Map<string, Place>;
}

const distance = (a: Place, b: Place) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const along = (a: Place, b: Place, share: number): Place => [
  a[0] + share * (b[0] - a[0]),
  a[1] + share * (b[1] - a[1]),
];

/** A layout may be stretched this much to fill the frame. Real positions keep their shape. */
const MOST_STRETCH = 1.35;

export function geometryOf(
  names: string[],
  layout: number[][],
  [width, height]: Place,
  isMap: boolean,
): Geometry {
  // Real positions bunch up, where a layout spreads evenly.
  const spacing = (isMap ? 0.75 : 1) * Math.sqrt((width * height) / names.length);
  const radius = Math.max(4, Math.min(width / 24, height / 16, 0.2 * spacing));
  const extents = [0, 1].map((i) => extent(layout.map((point) => point[i])));
  const rooms = [width - 2 * radius - 48, height - 2 * radius - 36];
  const fits = extents.map(([low, high], i) => rooms[i] / Math.max(1e-9, high - low));
  const scales = fits.map((fit) => Math.min(fit, Math.min(...fits) * (isMap ? 1 : MOST_STRETCH)));
  const offset = (point: number[], i: number) =>
    scales[i] * (point[i] - (extents[i][0] + extents[i][1]) / 2);
  const places = new Map(
    layout.map((it, k) => [names[k], [width / 2 + offset(it, 0), height / 2 - offset(it, 1)]]),
  ) as Geometry['places'];
  return { width, height, radius, places };
}

function distanceToSegment(point: Place, a: Place, b: Place): number {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const share = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  return distance(point, along(a, b, Math.min(1, Math.max(0, share))));
}

function nearest<T>(items: Iterable<T>, away: (item: T) => number, reach: number) {
  let found: T | undefined;
  for (const item of items) if (away(item) < reach) [found, reach] = [item, away(item)];
  return found;
}

/** By nearness, so that a finger can pick a thin line. */
export function targetAt(point: Place, { places, radius }: Geometry, edges: LinkEnds[]) {
  const at = (name: string) => places.get(name)!;
  const found: NetworkElement | undefined =
    nearest(places.keys(), (name) => distance(point, at(name)), radius + 4) ??
    nearest(edges, ([a, b]) => distanceToSegment(point, at(a), at(b)), 14);
  return found;
}

/** An arrowhead just outside one agent that points at another. */
export function arrowhead(from: Place, to: Place, radius: number): string {
  const length = distance(from, to) || 1;
  const [ux, uy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
  const size = Math.max(5, 0.55 * radius);
  const corner = (out: number, side: number) =>
    `${from[0] + out * ux - side * uy},${from[1] + out * uy + side * ux}`;
  const base = 1.3 * radius + 1;
  return `M${corner(base, size / 2)}L${corner(base + size, 0)}L${corner(base, -size / 2)}Z`;
}

/** An open arrowhead on a link, past its middle, so that two opposite ones stay apart. */
export function chevron(from: Place, to: Place, size: number): string {
  const length = distance(from, to) || 1;
  const [ux, uy] = [(size * (to[0] - from[0])) / length, (size * (to[1] - from[1])) / length];
  const [x, y] = along(from, to, 0.62);
  return `M${x - ux - 0.7 * uy},${y - uy + 0.7 * ux}L${x},${y}L${x - ux + 0.7 * uy},${y - uy - 0.7 * ux}`;
}
