/** One quantity of all runs: its curves, or its final values against a swept field. */
import type { ComponentChildren } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Growth, RunResult } from '../../core/result.js';
import { scaleOf, type CurveView, type Series } from '../../report/figures/series.js';
import { sweepAxis, sweepChart, sweepFigure, sweptRuns } from '../../report/figures/sweep.js';
import { shorten } from '../../report/format.js';
import { shortPath, sweptPaths } from '../../report/names.js';
import type { Quantity } from '../../report/quantities.js';
import {
  atTheEnd,
  axesFrom,
  firstAxisOf,
  hasBytesApart,
  leftOutOf,
  whyOffAxis,
  type XAxis,
} from '../../report/x-axes.js';
import { Choice, Measured, Toggle } from '../parts/controls.js';
import { Curves, type Zoom } from './curves.js';
import { Drawn, Tools } from './figure.js';
import { useSplit } from './split.js';

export interface Manner {
  /** A prediction has no seconds, bytes or samples. */
  iterationsOnly?: boolean;
  /** The clock ends or paces the runs, so seconds come first. */
  timed?: boolean;
  /** The seconds are the simulator's. */
  virtual?: boolean;
  /** Events start without their labels, which would crowd a comparison. */
  unlabelled?: boolean;
  /** It starts with all runs on one plot, however many they are. */
  together?: boolean;
  growth?: Growth[];
}

interface Props extends Manner {
  /** With their seeds averaged. */
  runs: RunResult[];
  featured?: RunResult;
  quantity: Quantity;
  /** Between the plot and its tools. */
  children?: ComponentChildren;
}

const SWEPT = 'swept';

/** The series that have a curve against the view's axis, and a sentence on the others. */
function onAxis(all: Series[], { quantity, x }: CurveView) {
  // A run at its first sample has yet to leave 0.
  const isOff = ({ run }: Series) =>
    run.iterations.length > 1 && quantity.of(run) && whyOffAxis(run, x);
  const off = all.filter(isOff).map(({ run }) => run);
  return { series: all.filter(({ run }) => !off.includes(run)), leftOut: leftOutOf(off, x) };
}

export function QuantityPlot({ runs, featured, quantity, children, ...manner }: Props) {
  const { iterationsOnly, timed, virtual, unlabelled, together, growth } = manner;
  const [labelled, setLabelled] = useState(!unlabelled);
  const [final, setFinal] = useState(false);
  const [chosenAxes, setAxes] = useState<Omit<CurveView, 'quantity'>>();
  const first = firstAxisOf(runs, timed);
  const axes: Omit<CurveView, 'quantity'> = chosenAxes ?? {
    x: first,
    ...(first === 'bytes' && hasBytesApart(runs) && { logX: true }),
  };
  const view = useMemo(
    () => ({ logX: Boolean(quantity.logX), ...axes, quantity, virtual }),
    [quantity, virtual, axes.x, axes.logX, axes.logY],
  );
  const { series: all, selector, chosen } = useSplit(runs, featured, together);
  const { series, leftOut } = useMemo(() => onAxis(all, view), [all, view]);
  const plot = useRef<SVGSVGElement>(null);
  // A zoom is in the units of the axes that it was made on.
  const scene = JSON.stringify([quantity.name, view.x, view.logX, scaleOf(view), chosen]);
  const [zoomed, setZoomed] = useState<{ scene: string; zoom?: Zoom }>();
  if (zoomed && zoomed.scene !== scene) setZoomed(undefined);
  const zoom = zoomed?.scene === scene ? zoomed.zoom : undefined;
  const onZoom = (zoom?: Zoom) => setZoomed({ scene, zoom });

  const path = useMemo(() => {
    const path = sweepAxis(runs);
    return path !== undefined && sweptRuns(runs, quantity, path).length > 0 ? path : undefined;
  }, [runs, quantity]);
  const names = axesFrom(timed ? 'seconds' : 'iterations');
  const options = (iterationsOnly ? names.slice(0, 1) : names).map(
    (it): [XAxis | typeof SWEPT, string] => [it, it],
  );
  if (path) options.push([SWEPT, `final, by ${shorten(shortPath(path, sweptPaths(runs)), 20)}`]);
  const against = options.length > 1 && (
    <Choice<XAxis | typeof SWEPT>
      label="Horizontal axis"
      options={options}
      value={final && path ? SWEPT : view.x}
      onChange={(x) => (setFinal(x === SWEPT), x === SWEPT || setAxes({ ...axes, x }))}
    />
  );
  if (final && path) {
    return (
      <>
        <Drawn
          label={`${quantity.title} ${atTheEnd(timed)}`}
          draw={(canvas) => sweepFigure(canvas, sweepChart(runs, { quantity, path, growth }))}
          inputs={[runs, quantity, growth]}
        />
        {children}
        <Tools file={`sweep-${quantity.file}`}>{against}</Tools>
      </>
    );
  }
  const reset = zoom ? (
    <button onClick={() => (onZoom(), plot.current!.focus())}>Reset zoom</button>
  ) : (
    <span class="muted">Drag to zoom</span>
  );
  const scale = scaleOf(view);
  return (
    <>
      <Measured>
        {(width) => <Curves {...{ series, view, width, zoom, onZoom, labelled, plot }} />}
      </Measured>
      {leftOut && <p class="muted">{leftOut}</p>}
      {children}
      <Tools file={quantity.file} aside={reset}>
        {against}
        {selector}
        <Toggle text="log x" on={view.logX} onChange={(logX) => setAxes({ ...axes, logX })} />
        {scale !== 'db' && (
          <Toggle
            text="log y"
            on={scale === 'log'}
            onChange={(logY) => setAxes({ ...axes, logY })}
          />
        )}
        {series.some(({ run }) => run.events.length > 0) && (
          <Toggle text="labels" on={labelled} onChange={setLabelled} />
        )}
      </Tools>
    </>
  );
}
