/** What a plot of curves or of a sweep shows, whether it is drawn as SVG or written for pgfplots. */
import type { Range } from './frame.js';
import type { LegendEntry } from './legend.js';
import type { SeriesPoint } from './series.js';
import type { Style } from './style.js';
import type { Axis } from './ticks.js';

export interface Trace extends Style {
  /** What is not to be drawn is NaN. */
  points: (SeriesPoint & { oscillating?: boolean })[];
  /** The points that get its symbol. */
  markers: Trace['points'];
}

export interface Chart {
  x: Axis;
  y: Axis;
  traces: Trace[];
  intervals: 'bands' | 'bars';
  /** A slope to compare with. */
  guide?: { x: number; y: number }[];
  legend: LegendEntry[];
}

/** A measured line is paler and wider under its prediction, which has the same colour. */
export const UNDER_PREDICTION = { strokeOpacity: 0.5, strokeWidth: 2.4 };

/** The points of a line that lie in a range of x, and those by which it enters and leaves. */
export const crossing = <T extends { x: number }>(points: T[], [from, to]: Range) =>
  points.filter(({ x }, i) =>
    x < from ? points[i + 1]?.x > from : x <= to || points[i - 1]?.x < to,
  );

export const has = ({ points }: Pick<Trace, 'points'>, key: keyof SeriesPoint) =>
  points.some((point) => Number.isFinite(point[key]));
