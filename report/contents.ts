/** Which figures a result gets, with their file names and captions. */
import type { Result, RunResult } from '../core/result.js';
import { counted } from '../core/text.js';
import { compared, repeatsOf } from './compared.js';
import { directionsOf, isDelayed } from './delays.js';
import { aboveFigure, MOST_CAMERAS, sceneOf } from './figures/above.js';
import { absencesFigure, absentAgents, MOST_ABSENT } from './figures/absences.js';
import {
  byAgentFigure,
  delaysFigure,
  localRegretFigure,
  MOST_NAMES,
  MOST_PLACES,
} from './figures/by-name.js';
import { classesFigure, MOST_CELLS } from './figures/classes.js';
import { degreesFigure, graphFigure, isDrawable } from './figures/graph.js';
import { drawnPanels, panelsOf, type Panel } from './figures/panels.js';
import { isOffScale, nearsZero, seriesOf, type Series } from './figures/series.js';
import { MOST_DISTINCT } from './figures/style.js';
import { sweepAxis, sweepChart, sweepPanel, sweptRuns, theoremOn } from './figures/sweep.js';
import { groupBy, thinned } from './format.js';
import { runName } from './names.js';
import { hasPace, PACES } from './paces.js';
import { QUANTITIES, quantitiesOf, type Quantity } from './quantities.js';
import { describeGraph } from './remarks.js';
import type { Drawn, DrawnPanel } from './svg.js';
import {
  atTheEnd,
  axesFrom,
  fileAgainst,
  firstAxisOf,
  hasBytesApart,
  isTimed,
  leftOutOf,
  seenAgainst,
  whyOffAxis,
  X_AXES,
  type XAxis,
} from './x-axes.js';

export type Section = 'sweep' | 'curves' | 'msd' | 'regret' | 'localization' | 'data' | 'network';

/** Its name is its file's, without `.svg`. */
export interface Figure extends Drawn {
  section: Section;
  title: string;
  caption: string;
}

const alone = (draw: DrawnPanel['draw']) => [{ draw }];

const SECTIONS: Record<string, Section> = {
  ...{ regret: 'regret', averageRegret: 'regret', discrepancy: 'regret' },
  distanceToTruth: 'localization',
};
const sectionOf = ({ name, listed }: Quantity) => (listed ? 'curves' : (SECTIONS[name] ?? 'msd'));
function axesOf({ name, listed }: Quantity, first: XAxis): XAxis[] {
  if (listed || name === 'msd') return axesFrom(first);
  return first === 'seconds' ? ['seconds', 'iterations'] : ['iterations'];
}
/** Parts of other quantities get no figure against a swept value. */
const isSwept = ({ name, listed }: Quantity) =>
  listed || ['regret', 'discrepancy', 'msd', 'distanceToTruth'].includes(name);

const MOST_VIEWS = 6;
const viewName = (stem: string, index: number) => (index === 0 ? stem : `${stem}-${index + 1}`);

export const FIGURE_NAMES = [
  ...Object.values(QUANTITIES).flatMap((it) => [
    ...axesOf(it, 'seconds').map((x) => fileAgainst(it.file, x)),
    ...(isSwept(it) ? [`sweep-${it.file}`] : []),
  ]),
  ...['above', 'links', 'classes'].flatMap((stem) =>
    Array.from({ length: MOST_VIEWS }, (_, index) => viewName(stem, index)),
  ),
  ...['local-regret', 'graph', 'delays', 'absences'],
  ...PACES.map(({ file }) => file),
];

/** Joins the sentences that apply. */
const sentences = (...all: (string | false)[]) => all.filter(Boolean).join(' ');

/** What a caption says of the intervals in some runs' curves. */
function aboutIntervals(runs: RunResult[], { of, scale }: Quantity): string {
  const halved =
    scale !== 'linear' &&
    runs.map(of).some((curve) => curve?.low.some((low, i) => nearsZero(low, curve.mean[i])));
  return sentences(
    runs.some((run) => repeatsOf(run).length > 1) && 'Values and intervals are over the seeds.',
    halved &&
      'Where an interval reaches down to a tenth of the mean, only its upper half is drawn.',
  );
}

/** `panels` have the runs of `result`. */
export function curveFigures(result: Result, panels: Panel[], quantity: Quantity): Figure[] {
  const { engine, runs } = result;
  return axesOf(quantity, firstAxisOf(runs, isTimed(result))).flatMap((x) => {
    const { title, scale, of } = quantity;
    const measured = runs.filter((run) => of(run)?.mean.length);
    const shown = measured.filter((run) => !whyOffAxis(run, x));
    if (shown.length === 0) return [];
    const view = {
      quantity,
      x,
      virtual: engine === 'simulator',
      ...(x === 'bytes' && { logX: hasBytesApart(runs) }),
    };
    const kept = new Set(shown);
    const seen = shown.map((run) => seenAgainst(run, x));
    const caption = sentences(
      X_AXES[x].caption ?? quantity.caption,
      x === 'seconds' &&
        shown.flatMap(repeatsOf).some(({ standing }) => standing) &&
        'Where some agents ran ahead, all are measured as they stood at each time.',
      (x !== 'iterations' || isTimed(result)) &&
        shown.some((run) => repeatsOf(run).length > 1) &&
        `Seeds are compared at equal ${x}, as far as all of them got.`,
      leftOutOf(measured, x),
      shown.some((run) => isOffScale(run, view)) &&
        shown.some((run) => !isOffScale(run, view)) &&
        'The axis is fitted to the stable runs.',
      scale !== 'linear' &&
        seen.some((run) => of(run)?.mean.includes(0, 1)) &&
        'Values of 0 are not drawn.',
      panels.some(({ series }) => series.length > MOST_DISTINCT)
        ? `With ${shown.length} runs, bands and predictions are in the CSV files only.`
        : aboutIntervals(seen, quantity),
    );
    return {
      ...{ name: fileAgainst(quantity.file, x), section: sectionOf(quantity), title, caption },
      ...drawnPanels(panels, view, (run) => kept.has(run)),
    };
  });
}

function sweepFigures(result: Result, quantities: Quantity[]): Figure[] {
  const { runs, growth } = result;
  const path = sweepAxis(runs);
  if (path === undefined) return [];
  const applying = quantities.filter((it) => isSwept(it) && sweptRuns(runs, it, path).length > 0);
  return applying.map((quantity) => ({
    name: `sweep-${quantity.file}`,
    section: 'sweep',
    title: `${quantity.title} ${atTheEnd(isTimed(result))}`,
    caption: sentences(
      'A point for each completed run, against the swept field.',
      runs.some(({ period }) => period) &&
        'That of a periodic run is the mean over its last cycle.',
      runs.some(({ parameters }) => !(path in parameters)) &&
        'A run without that field is a dash-dotted level.',
      runs.some(({ status }) => status === 'diverged') &&
        'One that diverged, on any seed, has none.',
      runs.some((run) => quantity.of(run)?.low.length) && 'Bars are 95% intervals.',
      aboutIntervals(runs, quantity),
      theoremOn(quantity, path) !== undefined &&
        'The theorem bounds the slope on logarithmic axes, not the level.',
    ),
    panels: [sweepPanel(sweepChart(runs, { quantity, path, growth }))],
  }));
}

function viewFigures({ runs }: Result): Figure[] {
  const all = runs.flatMap((run) => (run.localization ? { run, view: run.localization } : []));
  const shown = thinned(all, MOST_VIEWS);
  const stable = shown.map(({ run }) => run).filter((run) => !run.oscillating);
  return shown.map(({ run, view }, index) => ({
    name: viewName('above', index),
    section: 'localization',
    title: `From above: ${runName(run)}`,
    caption: sentences(
      'The first trial. Markers show where each camera and estimate ended.',
      view.agents.length > MOST_CAMERAS &&
        `${MOST_CAMERAS} of ${counted(view.agents.length, 'agent')} are drawn.`,
      shown.length < all.length &&
        `${shown.length} of ${all.length} runs are drawn; estimates.csv has all.`,
    ),
    panels: alone((canvas) =>
      aboveFigure({ ...canvas, height: 0.85 * canvas.width }, run, sceneOf([...stable, run])),
    ),
  }));
}

const namesOf = (run: RunResult, others: RunResult[]) =>
  runName(run) + (others.length > 0 ? ` and ${counted(others.length, 'other run')}` : '');

/** One for each way in which the runs used their links. */
function linkFigures({ graph: first, runs }: Result): Figure[] {
  const graphOf = (run: RunResult) => run.graph ?? first;
  const changing = runs.filter(
    (run) => run.links.some(({ inUse = 1 }) => inUse < 1) && isDrawable(graphOf(run)),
  );
  const alike = [
    ...groupBy(changing, ({ links }) =>
      String(links.map((it) => [it.from, it.to, it.inUse])),
    ).values(),
  ];
  const shown = thinned(alike, MOST_VIEWS);
  return shown.map(([run, ...others], index) => ({
    name: viewName('links', index),
    section: 'network',
    title: `Links in use: ${namesOf(run, others)}`,
    caption: sentences(
      'A link is as thick as the share of iterations in which its messages were used, and dotted if they never were.',
      shown.length < alike.length && 'Other runs are in links.csv.',
    ),
    panels: alone((canvas) => graphFigure(canvas, graphOf(run), run.links)),
  }));
}

/** One for each way in which the rows were dealt out. */
function classFigures({ runs }: Result): Figure[] {
  const dealt = runs.filter(({ classes }) => classes);
  const alike = [
    ...groupBy(dealt, ({ agents }) => agents.map((it) => it.classRows).join(';')).values(),
  ];
  const shown = thinned(alike, MOST_VIEWS);
  return shown.map(([run, ...others], index) => ({
    name: viewName('classes', index),
    section: 'data',
    title: `Each agent's classes${alike.length > 1 ? `: ${namesOf(run, others)}` : ''}`,
    caption: sentences(
      "A disc's area is the number of rows of a class that an agent learns from.",
      Math.max(run.agents.length, run.classes!.length) > MOST_CELLS &&
        'An even sample is drawn; classes.csv has all.',
      shown.length < alike.length && 'Other runs are in classes.csv.',
    ),
    panels: alone((canvas) => classesFigure(canvas, run)),
  }));
}

const sample = (count: number, file: string) =>
  count > MOST_PLACES && `An even sample is drawn; ${file} has all.`;

function paceFigures({ graph, runs }: Result): Figure[] {
  return PACES.flatMap((pace) => {
    const series = seriesOf(runs).filter(({ run }) => hasPace(run, pace));
    if (series.length === 0) return [];
    return {
      ...{ name: pace.file, section: 'network', title: pace.title },
      caption: sentences(
        pace.caption,
        series.some(({ run }) => repeatsOf(run).length > 1) && 'Values are means over the seeds.',
        sample(graph.agents.length, pace.table),
      ),
      panels: alone((canvas) => byAgentFigure(canvas, series, pace.axis, pace.of)),
    };
  });
}

function otherFigures(result: Result, all: Series[]): Figure[] {
  const { engine, graph, runs } = result;
  const view = { timed: isTimed(result), virtual: engine === 'simulator' };
  const regretful = all.filter(
    ({ run }) => run.status === 'completed' && run.agents.some(({ regret }) => regret != null),
  );
  const incomplete = all.filter(({ run }) => run.absences?.length);
  const directions = directionsOf(runs);
  const figures: (Figure | false)[] = [
    incomplete.length > 0 && {
      name: 'absences',
      section: 'network',
      title: 'Who was absent when',
      caption: sentences(
        `The sampled ${view.timed ? 'times' : 'iterations'} that leave an agent out.`,
        absentAgents(incomplete).length > MOST_ABSENT &&
          'An even sample is drawn; absences.csv has all.',
      ),
      panels: alone((canvas) => absencesFigure(canvas, incomplete, view)),
    },
    regretful.length > 0 && {
      name: 'local-regret',
      section: 'regret',
      title: 'Local regret',
      caption: sentences(
        "Each agent's own terms of the final regret.",
        sample(graph.agents.length, 'agents.csv'),
      ),
      panels: alone((canvas) => localRegretFigure(canvas, regretful)),
    },
    {
      name: 'graph',
      section: 'network',
      title: isDrawable(graph) ? 'The graph' : 'Degrees in the graph, which is too large to draw',
      caption: `The ${describeGraph(result)}.`,
      panels: alone((canvas) => (isDrawable(graph) ? graphFigure : degreesFigure)(canvas, graph)),
    },
    directions.some(isDelayed) && {
      name: 'delays',
      section: 'network',
      title: 'Link delays',
      caption: sentences(
        'From send to arrival, over all runs, for each direction of each edge.',
        directions.length > MOST_NAMES && 'Those that stand out are named first.',
        sample(directions.length, 'links.csv'),
      ),
      panels: alone((canvas) => delaysFigure(canvas, directions)),
    },
  ];
  return figures.filter((figure) => figure !== false);
}

export function figuresOf(result: Result): Figure[] {
  const means = { ...result, runs: compared(result.runs) };
  const [panels, quantities] = [panelsOf(means.runs), quantitiesOf(means.runs)];
  return [
    ...sweepFigures(means, quantities),
    ...viewFigures(result),
    ...quantities.flatMap((it) => curveFigures(means, panels, it)),
    ...classFigures(result),
    ...paceFigures(means),
    ...otherFigures(result, seriesOf(result.runs)),
    ...linkFigures(result),
  ];
}
