/** Chooses what is plotted, and against what. */
import { useMemo, useRef, useState } from 'preact/hooks';
import type { Localization, RunResult } from '../../core/result.js';
import { aboveFigure, sceneOf } from '../../report/figures/above.js';
import { scaleOf, seriesOf, type View } from '../../report/figures/series.js';
import { shorten } from '../../report/format.js';
import { runName } from '../../report/names.js';
import { QUANTITIES, type Quantity, type XAxis } from '../../report/quantities.js';
import { Choice, Measured, Toggle } from '../parts/controls.js';
import { save } from '../parts/downloads.js';
import { Loading } from '../parts/states.js';
import { Curves, type Zoom } from './curves.js';
import { canvasFor, Figure, svgFileOf } from './figure.js';

type Tab = Quantity | 'above';

const TABS: Record<Tab, string> = {
  above: 'From above',
  msd: 'MSD',
  centroid: 'Centroid',
  disagreement: 'Disagreement',
  regret: 'Regret',
  'average-regret': 'Regret / t',
  discrepancy: 'Discrepancy',
  distance: 'Distance',
};
const X_AXES: XAxis[] = ['iterations', 'seconds', 'bytes'];

const awaitsRegret = (run: RunResult, tab?: Tab) =>
  Boolean(tab?.endsWith('regret') && run.status === 'running' && run.discrepancy && !run.regret);

function has(run: RunResult, tab: Tab): boolean {
  return Boolean(tab === 'above' ? run.localization : QUANTITIES[tab].of(run).y?.length);
}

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

interface Props {
  runs: RunResult[];
  /** The run that is seen from above. Without it there is no such view. */
  featured?: RunResult;
  /** A prediction has no seconds or bytes. */
  iterationsOnly?: boolean;
  /** Events start without their labels, which would crowd a comparison. */
  unlabelled?: boolean;
}

export function PlotPanel({ runs, featured, iterationsOnly, unlabelled }: Props) {
  const [labelled, setLabelled] = useState(!unlabelled);
  const [close, setClose] = useState(false);
  const [chosen, choose] = useState<Tab>();
  const [axes, setAxes] = useState<Omit<View, 'quantity'>>({ x: 'iterations' });
  const [zoom, setZoom] = useState<Zoom>();
  const panel = useRef<HTMLDivElement>(null);
  const tabs = (Object.keys(TABS) as Tab[]).filter((tab) =>
    tab === 'above'
      ? featured && has(featured, tab)
      : runs.some((run) => has(run, tab) || awaitsRegret(run, tab)),
  );
  const tab = chosen && tabs.includes(chosen) ? chosen : tabs.at(0);
  const series = useMemo(() => seriesOf(runs), [runs]);
  const view = useMemo(() => {
    if (!tab || tab === 'above') return undefined;
    return { logX: 'logX' in QUANTITIES[tab], ...axes, quantity: tab };
  }, [tab, axes]);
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
        options={tabs.map((it) => [it, TABS[it]])}
        value={tab}
        onChange={(it) => (choose(it), setZoom(undefined))}
      />
      <Measured>
        {(width) =>
          view ? (
            <Curves {...{ series, view, width, zoom, labelled }} onZoom={setZoom} />
          ) : (
            <Above run={featured!} width={width} close={close} />
          )
        }
      </Measured>
      {runs.some((run) => awaitsRegret(run, tab)) && (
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
        {!view && <Toggle text="close up" on={close} onChange={setClose} />}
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
