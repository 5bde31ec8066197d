import type { Drawing, Range } from '../../report/figures/frame.js';

/** Between an axis's values and the drawing's own pixels. */
export interface PixelAxis {
  pixel: (value: number) => number;
  value: (pixel: number) => number;
  /** The least and the greatest pixel. */
  span: Range;
}

export function axisOf(drawing: Drawing, name: 'x' | 'y'): PixelAxis {
  const { apply, invert, range } = drawing.scale(name)!;
  const span = [...range!].sort((a, b) => a - b) as Range;
  return { pixel: apply, value: invert!, span };
}

export const clamp = (pixel: number, [low, high]: Range) => Math.min(high, Math.max(low, pixel));

/** The values between two pixels, unless they are too close for an axis to tell apart. */
export function valuesBetween(axis: PixelAxis, a: number, b: number): Range | undefined {
  const [low, high] = [a, b].map(axis.value).sort((x, y) => x - y);
  return high - low > 1e-5 * Math.max(Math.abs(low), Math.abs(high)) ? [low, high] : undefined;
}

/** Where a pointer is, in the units of the SVG element that it is over. */
export function placeOf({ currentTarget, clientX, clientY }: MouseEvent): [number, number] {
  const toDrawing = (currentTarget as SVGSVGElement).getScreenCTM()!.inverse();
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toDrawing);
  return [x, y];
}
