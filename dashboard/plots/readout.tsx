/** The curves' values at one place on the x axis. */
import type { Trace } from '../../report/figures/chart.js';
import { scaleOf, type SeriesPoint, type CurveView } from '../../report/figures/series.js';
import { formatNumber, shorten } from '../../report/format.js';
import { X_AXES } from '../../report/x-axes.js';
import type { PixelAxis } from './axes.js';

const MOST_ROWS = 10;
/** A curve that ends further than this from the cursor has no value there. */
const REACH = 12;

export type TraceReading = Pick<Trace, 'name' | 'colour'> & { point: SeriesPoint };

/** Where there are many curves, those nearest to the cursor. */
export function readingsAt(
  [across, down]: [number, number],
  traces: Trace[],
  x: PixelAxis,
  y: PixelAxis,
): TraceReading[] {
  const away = (point: SeriesPoint) => Math.abs(x.pixel(point.x) - across);
  const all = traces.flatMap(({ name, colour, points: drawn }) => {
    const points = drawn.filter((point) => Number.isFinite(point.y));
    if (points.length === 0 || across > x.pixel(points.at(-1)!.x) + REACH) return [];
    return {
      name,
      colour,
      point: points.reduce((best, it) => (away(it) < away(best) ? it : best)),
    };
  });
  const height = ({ point }: TraceReading) => Math.abs(y.pixel(point.y) - down);
  const nearest = all.toSorted((a, b) => height(a) - height(b)).slice(0, MOST_ROWS);
  return all.filter((reading) => nearest.includes(reading));
}

export function Readout({ readings, view }: { readings: TraceReading[]; view: CurveView }) {
  const text = (value: number) =>
    scaleOf(view) === 'db' ? `${value.toFixed(2)} dB` : formatNumber(value, 4);
  return (
    <>
      {readings.map(({ name, colour, point }) => (
        <p>
          <svg width="10" height="10" aria-hidden="true">
            <circle cx="5" cy="5" r="5" fill={colour} />
          </svg>{' '}
          {shorten(name, 80)} <b>{text(point.y)}</b>
          <small>
            {X_AXES[view.x].phrase(point.x)}
            {Number.isFinite(point.predicted) && `, predicted ${text(point.predicted)}`}
          </small>
        </p>
      ))}
    </>
  );
}
