/** A few of an agent's rows, spread over all. */
import type { LocalData } from '../../core/data/local.js';
import { readRow, type RowSet } from '../../core/data/row-set.js';
import { PATH_POINTS } from '../../core/measurement/sampling.js';
import { Random } from '../../core/random.js';
import { concatenated } from '../../core/vector.js';

export interface CameraPath {
  path: number[][];
  target?: number[];
}

const PATH_ROUNDS = 1000;

/** At most `most` of the first `count`: of `rows`, or else as the rounds draw them. */
async function spread(data: LocalData, rows: RowSet | undefined, count: number, most: number) {
  const { width, stream } = data;
  const random = new Random(['flight']);
  const picked = [];
  for (let i = 0; i < count; i += Math.ceil(count / most)) {
    const row = new Float64Array(width);
    if (stream && !(await stream.wait(i, 1))) break;
    if (rows) readRow(rows, width, i, row, 0);
    else data.draw(row, 0, i, i, 1, random);
    picked.push(row);
  }
  return picked;
}

/** Of a stream only the first, since more may be long in coming. */
export async function someRows(data: LocalData, most: number): Promise<Float64Array> {
  return concatenated(await spread(data, data.rows, data.count ?? 1, most));
}

export async function cameraPath(
  data: LocalData,
  isTable: boolean,
  iterations: number,
): Promise<CameraPath> {
  const rows = isTable ? data.rows : undefined;
  const rounds = data.stream ? iterations : Math.min(iterations, PATH_ROUNDS);
  const picked = await spread(data, rows, rows ? data.count! : rounds, PATH_POINTS);
  return { path: picked.map(([x, y]) => [x, y]), target: data.truth };
}
