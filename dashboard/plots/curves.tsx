/** The report's curves, with zoom and a cursor. Both live in a layer that outlasts each redrawing. */
import { useMemo, useState } from 'preact/hooks';
import { curvesFigure, type CurveOptions } from '../../report/figures/curves.js';
import type { Range } from '../../report/figures/frame.js';
import type { Series, View } from '../../report/figures/series.js';
import { extent } from '../../report/format.js';
import { xValues } from '../../report/quantities.js';
import { axisOf, clamp, placeOf, valuesBetween } from './axes.js';
import { canvasFor, Figure } from './figure.js';
import { Marks, placeOfEvent, type Mark } from './marks.js';
import { readingsAt, Readout } from './readout.js';

export type Zoom = Pick<CurveOptions, 'xDomain' | 'yDomain'>;
type Place = [number, number];

/** A shorter drag is a click, and a flatter one zooms the x axis alone. */
const LEAST_DRAG = 14;
const KEY_STEPS = 40;

interface Props {
  series: Series[];
  view: View;
  width: number;
  labelled: boolean;
  zoom?: Zoom;
  onZoom: (zoom?: Zoom) => void;
}

/** Leaves room ahead of a growing curve, and for what happens while it stands still. */
function growingDomain(series: Series[], marks: Mark[], { x, logX }: View): Range | undefined {
  const running = series.find(({ run }) => run.status === 'running');
  if (!running || logX) return undefined;
  const reach = ({ run }: Series) => xValues(run, x).at(-1) ?? 0;
  const [, last] = extent([...series.map(reach), ...marks.map(({ at }) => at)]);
  return last > 0 ? [0, 1.04 * last] : undefined;
}

export function Curves({ series, view, width, labelled, zoom, onZoom }: Props) {
  const [cursor, setCursor] = useState<Place>();
  const [anchor, setAnchor] = useState<Place>();
  const marks = series.flatMap(({ run }) =>
    run.events.map((event) => ({ ...event, at: placeOfEvent(run, event, view.x) })),
  );
  const drawing = useMemo(() => {
    const xDomain = growingDomain(series, marks, view);
    return curvesFigure(canvasFor(width), series, { ...view, xDomain, ...zoom });
  }, [series, view, width, zoom]);
  const [x, y] = [axisOf(drawing, 'x'), axisOf(drawing, 'y')];
  const inFrame = ([across, down]: Place): Place => [clamp(across, x.span), clamp(down, y.span)];
  const middle: Place = [(x.span[0] + x.span[1]) / 2, y.span[0]];

  const boxOf = (from: Place, to: Place) => {
    const flat = Math.abs(to[1] - from[1]) < 2 * LEAST_DRAG;
    const [across, down] = [extent([from[0], to[0]]), flat ? y.span : extent([from[1], to[1]])];
    return across[1] - across[0] < LEAST_DRAG ? undefined : { across, down, flat };
  };
  const box = anchor && cursor && boxOf(anchor, cursor);

  const zoomTo = (across: Range, down?: Range) => {
    const xDomain = valuesBetween(x, ...across);
    if (xDomain && !view.logX) xDomain[0] = Math.max(0, xDomain[0]);
    if (xDomain) onZoom({ xDomain, yDomain: down && valuesBetween(y, ...down) });
  };
  const release = (event: PointerEvent) => {
    const drawn = anchor && boxOf(anchor, inFrame(placeOf(event)));
    if (drawn) zoomTo(drawn.across, drawn.flat ? undefined : drawn.down);
    setAnchor(undefined);
  };
  const press = (event: KeyboardEvent) => {
    const [at, down] = cursor ?? middle;
    const step = (x.span[1] - x.span[0]) / KEY_STEPS;
    const scale = (by: number) => zoomTo(x.span.map((end) => at + by * (end - at)) as Range);
    const action = {
      ArrowLeft: () => setCursor(inFrame([at - step, down])),
      ArrowRight: () => setCursor(inFrame([at + step, down])),
      '+': () => scale(0.5),
      '=': () => scale(0.5),
      '-': () => zoom && scale(2),
      Escape: () => onZoom(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };

  const readings = cursor && !box ? readingsAt(cursor, series, view, x, y) : [];
  const { title } = view.quantity;
  return (
    <Figure drawing={drawing} label={`${title} against ${view.x}`}>
      <svg
        class="overlay"
        viewBox={drawing.getAttribute('viewBox')!}
        tabindex={0}
        role="application"
        aria-label="Plot. Arrow keys read values, plus and minus zoom, Escape resets."
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(inFrame(placeOf(event)));
          setCursor(inFrame(placeOf(event)));
        }}
        onPointerMove={(event) => setCursor(inFrame(placeOf(event)))}
        onPointerUp={release}
        onPointerCancel={() => (setAnchor(undefined), setCursor(undefined))}
        onPointerLeave={({ pointerType }) => pointerType === 'touch' || setCursor(undefined)}
        onBlur={() => setCursor(undefined)}
        onDblClick={() => onZoom()}
        onKeyDown={press}
      >
        {labelled && <Marks marks={marks} x={x} y={y} />}
        {box && (
          <path
            class="selection"
            d={`M${box.across[0]},${box.down[0]}H${box.across[1]}V${box.down[1]}H${box.across[0]}Z`}
          />
        )}
        {cursor && !box && <path class="cursor" d={`M${cursor[0]},${y.span[0]}V${y.span[1]}`} />}
        {readings.map(({ point, colour }) => {
          const [cx, cy] = inFrame([x.pixel(point.x), y.pixel(point.y)]);
          return <circle class="reading" cx={cx} cy={cy} r="4.5" fill={colour} />;
        })}
      </svg>
      <div class={`readout ${cursor && cursor[0] > middle[0] ? 'left' : 'right'}`} role="status">
        <Readout readings={readings} view={view} />
      </div>
    </Figure>
  );
}
