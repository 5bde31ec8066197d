import type { Result } from '../core/result.js';
import { compared } from './compared.js';
import { curveFigures, FIGURE_NAMES, figuresOf } from './contents.js';
import { TABLE_FILES, tableFiles } from './csv.js';
import { REPORT_KINDS, reportCsv, whyNoReport, type ReportKind } from './curves.js';
import { panelsOf } from './figures/panels.js';
import { pageOf, type DrawnFigure } from './page.js';
import { QUANTITIES, quantitiesOf, type Quantity } from './quantities.js';
import { svgText } from './svg.js';
import { fileAgainst, firstAxisOf, isTimed } from './x-axes.js';

/** Every name that `reportFiles` can give, so that stale files can be cleared from a folder. */
export const REPORT_FILE_NAMES: readonly string[] = [
  'report.html',
  ...FIGURE_NAMES.map((name) => `${name}.svg`),
  ...REPORT_KINDS.map((kind) => `${kind}.csv`),
  ...TABLE_FILES,
];

function quantitiesIn({ runs }: Result, kind: ReportKind): Quantity[] {
  const names = { msd: ['msd'], regret: ['regret', 'averageRegret', 'discrepancy'] };
  return quantitiesOf(runs).filter(({ name, listed }) =>
    kind === 'curves' ? listed : names[kind].includes(name),
  );
}

/** A report's curves against iterations, or against seconds where those come first. */
export function reportSvg(result: Result, kind: ReportKind): string {
  const means = { ...result, runs: compared(result.runs) };
  const split = panelsOf(means.runs);
  const x = firstAxisOf(means.runs, isTimed(result)) === 'seconds' ? 'seconds' : 'iterations';
  const figures = quantitiesIn(means, kind).flatMap(
    (quantity) =>
      curveFigures(means, split, quantity).find(
        ({ name }) => name === fileAgainst(quantity.file, x),
      ) ?? [],
  );
  const legends = figures.flatMap(({ legend }) => legend ?? []);
  const all = {
    name: kind,
    panels: figures.flatMap(({ panels }) => panels),
    legend: legends.length > 0 ? legends : undefined,
  };
  return svgText(`${result.experiment.name}: ${QUANTITIES[kind]?.title ?? 'Curves'}`, all);
}

function drawnFigures(result: Result): DrawnFigure[] {
  return figuresOf(result).map((figure) => ({
    ...figure,
    svg: svgText(`${result.experiment.name}: ${figure.title}`, figure),
  }));
}

export function reportHtml(result: Result): string {
  return pageOf(result, drawnFigures(result));
}

/** The output folder's files by name, but for `result.json`. */
export function reportFiles(result: Result): Record<string, string> {
  const figures = drawnFigures(result);
  const kinds = REPORT_KINDS.filter((kind) => !whyNoReport(result, kind));
  return {
    'report.html': pageOf(result, figures),
    ...Object.fromEntries(figures.map(({ name, svg }) => [`${name}.svg`, svg])),
    ...Object.fromEntries(kinds.map((kind) => [`${kind}.csv`, reportCsv(result, kind)])),
    ...tableFiles(result),
  };
}
