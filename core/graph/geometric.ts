import { InputError } from '../errors.js';
import { cos, sin } from '../math.js';
import type { TopologyOf } from './schema.js';
import type { MaybeYield } from '../maybe-yield.js';
import { counted, listed, sortNames } from '../text.js';
import { checkSize, type Ends, type Sketch } from './simple.js';

const EARTH_KM = 6371.0088;
const RADIANS = Math.PI / 180;

function squaredDistance(a: number[], b: number[]): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

/** The pairs no farther apart than `radius`, found by a sweep along the widest axis. */
export async function within(
  points: number[][],
  radius: number,
  maybeYield: MaybeYield,
): Promise<Ends> {
  const widths = points[0].map((_, axis) => {
    const values = points.map((point) => point[axis]);
    return Math.max(...values) - Math.min(...values);
  });
  const axis = widths.indexOf(Math.max(...widths));
  const order = [...points.keys()].sort((k, l) => points[k][axis] - points[l][axis]);
  const sorted = order.map((k) => points[k]);
  // Points at 0.2 and 0.3 are within 0.1 of each other, whatever rounding says.
  const reach = radius * (1 + 1e-9);
  const ends: Ends = [];
  for (let i = 0; i < sorted.length; i++) {
    if (i % 64 === 63) await maybeYield();
    const point = sorted[i];
    for (let j = i + 1; j < sorted.length && sorted[j][axis] - point[axis] <= reach; j++) {
      if (squaredDistance(point, sorted[j]) <= reach * reach) ends.push(order[i], order[j]);
    }
    checkSize(0, ends.length / 2);
  }
  return ends;
}

function onUnitSphere([longitude, latitude]: number[]): number[] {
  const [east, north] = [longitude * RADIANS, latitude * RADIANS];
  return [cos(north) * cos(east), cos(north) * sin(east), sin(north)];
}

/** Agents in the order of `chosen` if it lists names; otherwise all that have a position. */
function placedAgents(positions: Record<string, number[]>, chosen?: number | string[]): string[] {
  const all = sortNames(Object.keys(positions));
  if (all.length === 0) throw new InputError('is empty.', 'topology.positions');
  if (typeof chosen === 'number' && chosen !== all.length) {
    const detail = `is ${chosen}, but there are ${counted(all.length, 'position')}.`;
    throw new InputError(`${detail} Leave it out, or list the names to use.`, 'topology.agents');
  }
  if (!Array.isArray(chosen)) return all;
  const unplaced = chosen.filter((name) => !Object.hasOwn(positions, name));
  if (unplaced.length > 0) {
    throw new InputError(`there is no position for ${listed(unplaced)}.`, 'topology.agents');
  }
  return chosen;
}

/** The geometric graph on the user's own positions. */
export async function placed(
  topology: TopologyOf<'geometric'>,
  byName: Record<string, number[]>,
  maybeYield: MaybeYield,
): Promise<Sketch> {
  const agents = placedAgents(byName, topology.agents);
  checkSize(agents.length, 0);
  const positions = agents.map((name) => byName[name]);
  const refuse = (test: (point: number[]) => boolean, fault: string) => {
    const names = agents.filter((_, k) => test(positions[k]));
    if (names.length > 0) throw new InputError(`${listed(names)}: ${fault}`, 'topology.positions');
  };
  const dimension = positions[0].length;
  refuse(
    (point) => point.length !== dimension,
    `each must have ${counted(dimension, 'coordinate')}, as ${agents[0]} has.`,
  );
  if (topology.distance !== 'great-circle') {
    return { agents, positions, ends: await within(positions, topology.radius, maybeYield) };
  }
  refuse(
    (point) => point.length !== 2 || Math.abs(point[0]) > 360 || Math.abs(point[1]) > 90,
    'distance: great-circle needs [longitude, latitude] in degrees.',
  );
  const chord = 2 * sin(Math.min(topology.radius / EARTH_KM, Math.PI) / 2);
  return { agents, positions, ends: await within(positions.map(onUnitSphere), chord, maybeYield) };
}
