/** Splits a sweep's curves into panels that can each be read. */
import type { RunResult } from '../../core/result.js';
import { groupBy } from '../format.js';
import { nameOf, runName, settingName } from '../names.js';
import { curvesChart, type CurveOptions } from './curves.js';
import { seriesOf, type Series } from './series.js';
import { stylesOf } from './style.js';
import { sweepAxis } from './sweep.js';

const MOST_PANELS = 12;

export interface Panel {
  title?: string;
  series: Series[];
}

/** What names a run's panel, and what names its curve there. */
type Split = (run: RunResult) => [panel: string, curve: string];

/** An algorithm's own values are compared within its panel. Under any other field, the algorithms are compared. */
function splitsOf(path: string): Split[] {
  const byAlgorithm: Split = (run) => [nameOf(run), settingName(run.parameters)];
  const bySetting: Split = (run) => [settingName(run.parameters), nameOf(run)];
  const byTheRest: Split = (run) => {
    const { [path]: value, ...parameters } = run.parameters;
    return [
      runName({ ...run, parameters }),
      settingName(value === undefined ? {} : { [path]: value }),
    ];
  };
  return [...(path.startsWith('algorithms.') ? [] : [bySetting]), byTheRest, byAlgorithm];
}

/** A curve of one name looks the same in every panel. */
export function panelsOf(runs: readonly RunResult[]): Panel[] {
  const path = sweepAxis(runs);
  for (const split of path === undefined ? [] : splitsOf(path)) {
    const panels = groupBy(runs, (run) => split(run)[0]);
    if (panels.size < 2 || panels.size > MOST_PANELS || panels.size === runs.length) continue;
    const curveOf = (run: RunResult) => split(run)[1] || nameOf(run);
    const names = [...new Set(runs.map(curveOf))];
    // Grids of their own can have more values together than there are colours.
    const stylesFor = (own: string[]) => {
      const all = names.length <= 9 ? names : own;
      const styles = stylesOf(all.map((label) => ({ label, algorithm: '', parameters: {} })));
      return own.map((name) => styles[all.indexOf(name)]);
    };
    return [...panels].map(([title, own]) => ({
      title,
      series: stylesFor(own.map(curveOf)).map((style, i) => ({
        ...style,
        name: runName(own[i]),
        run: own[i],
      })),
    }));
  }
  return [{ series: seriesOf(runs) }];
}

/** The panels that have a curve to show, each with options that give it the vertical axis of all. */
export function fitted(panels: Panel[], options: CurveOptions, shows: (run: RunResult) => unknown) {
  const kept = panels
    .map(({ title, series }) => ({ title, series: series.filter(({ run }) => shows(run)) }))
    .filter(({ series }) => series.length > 0);
  const yDomain =
    kept.length > 1
      ? curvesChart(
          kept.flatMap(({ series }) => series),
          options,
        ).y.domain
      : options.yDomain;
  return kept.map((panel) => ({ ...panel, options: { ...options, yDomain } }));
}
