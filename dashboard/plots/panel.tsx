/** Chooses what is plotted, and against what. */
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Localization, RunResult } from '../../core/result.js';
import { compared } from '../../report/compared.js';
import { aboveFigure, sceneOf } from '../../report/figures/above.js';
import { classesFigure } from '../../report/figures/classes.js';
import { scaleOf, seriesOf, type View } from '../../report/figures/series.js';
import { shorten } from '../../report/format.js';
import { runName } from '../../report/names.js';
import { firstAxisOf, QUANTITIES, quantitiesOf, X_AXES } from '../../report/quantities.js';
import { Choice, Measured, Toggle } from '../parts/controls.js';
import { save } from '../parts/downloads.js';
import { Loading } from '../parts/states.js';
import { Curves, type Zoom } from './curves.js';
import { canvasFor, Figure, svgFileOf } from './figure.js';

/** No curve's figure has these file names. */
const ABOVE = 'above';
const CLASSES = 'classes';

/** On a stream, regret is known only once the run has ended. */
const awaitsRegret = (run: RunResult) => run.status === 'running' && run.discrepancy && !run.regret;

/** The target and where the estimates have been of late. */
function closeUp({ target, agents }: Localization): number[][] {
  const late = agents.flatMap(({ estimates }) => estimates.slice(Math.floor(estimates.length / 2)));
  return target ? [target, ...late] : late;
}

function Above({ run, width, close }: { run: RunResult; width: number; close: boolean }) {
  const drawing = useMemo(() => {
    const scene = close ? closeUp(run.localization!) : sceneOf([run]);
    return aboveFigure(canvasFor(width), run, scene, close || run.oscillating);
  }, [run, width, close]);
  return <Figure drawing={drawing} label={`From above: ${runName(run)}`} />;
}

function Classes({ run, width }: { run: RunResult; width: number }) {
  const drawing = useMemo(() => classesFigure(canvasFor(width), run), [run, width]);
  return <Figure drawing={drawing} label={`Each agent's classes: ${runName(run)}`} />;
}

interface Props {
  runs: RunResult[];
  /** The run that is seen from above, or whose classes are shown. Without it there are no such views. */
  featured?: RunResult;
  /** A prediction has no seconds or bytes. */
  iterationsOnly?: boolean;
  /** Events start without their labels, which would crowd a comparison. */
  unlabelled?: boolean;
}

export function PlotPanel({ runs, featured, iterationsOnly, unlabelled }: Props) {
  const [labelled, setLabelled] = useState(!unlabelled);
  const [close, setClose] = useState(false);
  const [chosen, choose] = useState<string>();
  const [chosenAxes, setAxes] = useState<Omit<View, 'quantity'>>();
  const first = firstAxisOf(runs);
  const axes = useMemo(() => chosenAxes ?? first, [chosenAxes, first.x, first.logX]);
  const [zoom, setZoom] = useState<Zoom>();
  const panel = useRef<HTMLDivElement>(null);
  const [quantities, awaited] = useMemo(() => {
    const had = quantitiesOf(runs);
    const awaited = runs.some(awaitsRegret) ? [QUANTITIES.regret, QUANTITIES.averageRegret] : [];
    const all = [...had, ...awaited.filter((it) => !had.includes(it))];
    // Without an MSD, the loss says more than the disagreement does.
    const last = all.some(({ name }) => name === 'msd') ? [] : [QUANTITIES.disagreement];
    return [all.toSorted((a, b) => Number(last.includes(a)) - Number(last.includes(b))), awaited];
  }, [runs]);
  const tabs = quantities.map(({ file, short }): [string, string] => [file, short]);
  if (featured?.localization) tabs.unshift([ABOVE, 'From above']);
  if (featured?.classes) tabs.push([CLASSES, 'Classes']);
  const tab = tabs.some(([it]) => it === chosen) ? chosen : tabs.at(0)?.[0];
  const quantity = quantities.find(({ file }) => file === tab);
  const series = useMemo(() => seriesOf(compared(runs)), [runs]);
  const view = useMemo(
    () => quantity && { logX: Boolean(quantity.logX), ...axes, quantity },
    [quantity, axes],
  );
  if (!tab) {
    const running = runs.some(({ status }) => status === 'running');
    return (
      <Loading>{running ? 'Waiting for the first samples…' : 'Nothing was measured.'}</Loading>
    );
  }
  const change = (more: Partial<View>) => {
    setAxes({ ...axes, ...more });
    setZoom(undefined);
  };
  const saveSvg = () =>
    save(`${tab}.svg`, svgFileOf(panel.current!.querySelector('.drawing>svg')!));
  return (
    <div ref={panel} class="plot-panel">
      <Choice
        look="tabs"
        label="Quantity"
        options={tabs}
        value={tab}
        onChange={(it) => (choose(it), setZoom(undefined))}
      />
      <Measured>
        {(width) =>
          view ? (
            <Curves {...{ series, view, width, zoom, labelled }} onZoom={setZoom} />
          ) : tab === CLASSES ? (
            <Classes run={featured!} width={width} />
          ) : (
            <Above run={featured!} width={width} close={close} />
          )
        }
      </Measured>
      {quantity && awaited.includes(quantity) && (
        <p class="muted">
          Regret needs the best points in hindsight. This run's curve appears once they are known:
          on a stream, when the run ends.
        </p>
      )}
      <div class="row tools">
        {view && !iterationsOnly && (
          <Choice
            label="Horizontal axis"
            options={X_AXES.map((it) => [it, it])}
            value={view.x}
            onChange={(x) => change({ x })}
          />
        )}
        {view && <Toggle text="log x" on={view.logX} onChange={(logX) => change({ logX })} />}
        {view && scaleOf(view) !== 'db' && (
          <Toggle text="log y" on={scaleOf(view) === 'log'} onChange={(logY) => change({ logY })} />
        )}
        {view && runs.some(({ events }) => events.length > 0) && (
          <Toggle text="labels" on={labelled} onChange={setLabelled} />
        )}
        {!view && <b>{shorten(runName(featured!), 40)}</b>}
        {tab === ABOVE && <Toggle text="close up" on={close} onChange={setClose} />}
        <span class="row aside">
          {zoom ? (
            <button onClick={() => setZoom(undefined)}>Reset zoom</button>
          ) : (
            view && <span class="muted">Drag to zoom</span>
          )}
          <button onClick={saveSvg}>Save SVG</button>
        </span>
      </div>
    </div>
  );
}
