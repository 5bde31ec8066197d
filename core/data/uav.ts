import { cos, sin } from '../math.js';
import { defineSource, type Parameters, type Values } from '../plugin.js';

const parameters = {
  dimension: { type: 'integer', default: 3, min: 2, max: 3, description: '2 or 3.' },
  target: { type: 'numbers', default: [6, 4, 0], description: 'Its position; 2D uses x and y.' },
  range: { type: 'number', default: 10, above: 0, description: 'From the origin to each loop.' },
  loopRadius: {
    type: 'number',
    default: 1,
    min: 0,
    description: 'Of the loop that a camera flies.',
  },
  altitude: { type: 'number', default: 5, description: 'Of the cameras, in 3D.' },
  period: { type: 'number', default: 500, above: 0, description: 'Rounds for one loop.' },
  noise: { type: 'number', default: 0.02, min: 0, description: 'Of each direction, in radians.' },
} satisfies Parameters;

export type UavParameters = Values<typeof parameters>;

/** Where a camera is: each flies its own small loop, and the loops stand on a ring. */
export function cameraAt(
  scene: UavParameters,
  index: number,
  agents: number,
  round: number,
): number[] {
  const station = (2 * Math.PI * index) / agents;
  const phase = station + (2 * Math.PI * round) / scene.period;
  const x = scene.range * cos(station) + scene.loopRadius * cos(phase);
  const y = scene.range * sin(station) + scene.loopRadius * sin(phase);
  return scene.dimension === 2 ? [x, y] : [x, y, scene.altitude];
}

/** A row is the camera's position, then its noisy direction to the target. */
export const uav = defineSource({
  name: 'uav',
  description: 'Moving cameras that see noisy directions to a fixed target.',
  parameters,
  periodic: true,
  shape: ({ dimension }) => ({ dimension, width: 2 * dimension }),
  open(scene, { index, agents }) {
    const n = scene.dimension;
    const truth = scene.target.slice(0, n);
    return {
      truth,
      sample(rows, at, round, random) {
        const camera = cameraAt(scene, index, agents, round);
        const sight = truth.map((x, i) => x - camera[i]);
        const distance = Math.sqrt(sight.reduce((sum, x) => sum + x * x, 0)) || 1;
        for (let i = 0; i < n; i++) {
          rows[at + i] = camera[i];
          rows[at + n + i] = sight[i] / distance + scene.noise * random.normal();
        }
      },
    };
  },
});
