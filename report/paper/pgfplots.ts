/** A figure for pgfplots, with its data in the same file. It takes the paper's own font. */
import { crossing, has, type Chart, type Trace } from '../figures/chart.js';
import { textOf, type LegendEntry } from '../figures/legend.js';
import { ticksOf, type Axis } from '../figures/ticks.js';
import { shorten, thinned } from '../format.js';
import type { PaperFigure } from './choose.js';
import { gridFor } from './page-size.js';
import { texFile, texNumbers, texText } from './tex.js';

/** Of one figure. TeX's memory holds not many more. */
const MOST_POINTS = 6000;
/** In points: what a panel has beside its frame. */
const MARGINS = { across: 50, down: 34 };
/** In points: about the width of one. */
const LETTER = 4.5;
/** About how many an axis has. */
const TICKS = { x: 4, y: 5 };
const MARKS: Record<string, string> = {
  circle: '*',
  square: 'square*',
  triangle: 'triangle*',
  diamond: 'diamond*',
  cross: '+',
  star: 'asterisk',
  wye: 'Mercedes star',
};
const LINES = {
  solid: 'solid',
  dashed: 'dashed',
  dashDot: 'dashdotted',
  dotted: 'dotted',
  band: 'line width=5pt, opacity=0.18',
};

const number = (value: number) =>
  Number.isFinite(value) ? String(Number(value.toPrecision(7))) : 'nan';

function colourOf(colour = '#1a1a1a'): string {
  const hex = /^#(..)(..)(..)$/
    .exec(colour)
    ?.slice(1)
    .map((it) => parseInt(it, 16));
  const [red, green, blue] = hex ?? colour.match(/\d+/g)!;
  return `color={rgb,255:red,${red};green,${green};blue,${blue}}`;
}

const markOf = ({ symbol, hollow }: Pick<LegendEntry, 'symbol' | 'hollow'>) =>
  symbol
    ? `mark=${hollow ? 'o' : MARKS[symbol]}, mark size=1.5pt, mark options=solid`
    : 'mark=none';

/** TeX calculates with about five digits, which cannot tell the values on such an axis apart. */
const isNarrow = ({ log, domain: [low, high] }: Axis) =>
  log ? high < 2 * low : high - low < 0.01 * Math.abs(high);

/** TeX's lengths end at about five metres, so a point far outside the frame is moved nearer. */
function coordinate(value: number, axis: Axis): string {
  const along = (it: number) => (axis.log ? Math.log(it) : it);
  const [low, high] = axis.domain.map(along);
  const near = Math.min(high + 8 * (high - low), Math.max(low - 8 * (high - low), along(value)));
  if (isNarrow(axis)) return number((near - low) / (high - low));
  return number(axis.log ? Math.exp(near) : near);
}

const pair = ([across, up]: number[], { x, y }: Chart) =>
  `(${coordinate(across, x)}, ${coordinate(up, y)})`;

function plotsOf(trace: Trace, chart: Chart, most: number): string[] {
  const { x, intervals } = chart;
  const { symbol, markers } = trace;
  const points = thinned(crossing(trace.points, x.domain), most);
  const plot = (options: string, rows: number[][], after = '') => {
    const lines = rows.map((row) => `      ${pair(row, chart)}`);
    const drawn = rows.some(([, up]) => Number.isFinite(up));
    return drawn
      ? [
          `    \\addplot[${colourOf(trace.colour)}, ${options}] coordinates {`,
          ...lines,
          `    }${after};`,
        ]
      : [];
  };
  const column = (key: 'y' | 'low' | 'high' | 'predicted', some = points) =>
    some.map((point) => [point.x, point[key]]);
  const bounded = (intervals === 'bars' ? markers : points).filter(({ low, high }) =>
    Number.isFinite(low + high),
  );
  const level = points[0]?.level ?? NaN;
  const hollow = markers.filter(({ oscillating }) => oscillating);
  return [
    `    % ${texText(trace.name)}`,
    ...(intervals === 'bands'
      ? plot(
          'draw=none, fill, fill opacity=0.18',
          [...column('high', bounded), ...column('low', bounded).reverse()],
          ' -- cycle',
        )
      : plot(
          'thin',
          bounded.flatMap(({ x, low, high }) => [
            [x, low],
            [x, high],
            [x, NaN],
          ]),
        )),
    ...plot(
      has(trace, 'predicted') ? 'line width=1.3pt, opacity=0.5' : 'line width=0.9pt',
      column('y'),
    ),
    ...plot(`${LINES.dashed}, line width=0.7pt`, column('predicted')),
    ...plot(
      LINES.dashDot,
      x.domain.map((end) => [end, level]),
    ),
    ...(symbol
      ? plot(
          `only marks, ${markOf(trace)}`,
          column(
            'y',
            markers.filter((it) => !hollow.includes(it)),
          ),
        )
      : []),
    ...plot(`only marks, ${markOf({ symbol, hollow: true })}`, column('y', hollow)),
  ];
}

/** A power of ten has no factor before it. */
const tickLabel = (text: string) =>
  texNumbers(text).replace(/^1\\ensuremath\{\{\}\\cdot/, '\\ensuremath{');

/** Left to itself, pgfplots rounds its labels to two decimals, and puts ticks at powers such as 10^−1.8. */
function axisOptions(name: 'x' | 'y', axis: Axis): string[] {
  const { label, log, domain, names } = axis;
  const ticks = ticksOf(axis, TICKS[name]);
  const places = (names ? [...names.keys()] : ticks.places).map((it) => coordinate(it, axis));
  const labels =
    names?.map((it) => texText(shorten(it, 32))) ??
    ticks.places.map((it) => tickLabel(ticks.text(it)));
  const [min, max] = domain.map((end) => coordinate(end, axis));
  return [
    `${name}label={${texText(label)}}`,
    ...(isNarrow(axis)
      ? [
          `% This axis is too narrow for TeX, so ${name} runs from 0 to 1 for ${domain.join(' to ')}`,
        ]
      : []),
    `${name}mode=${log && !isNarrow(axis) ? 'log' : 'normal'}, ${name}min=${min}, ${name}max=${max}`,
    `${name}tick={${places}}, ${name}ticklabels={${labels.map((it) => `{${it}}`)}}`,
    ...(names && names.join().length > 36
      ? ['x tick label style={rotate=30, anchor=north east}']
      : []),
  ];
}

function pictureOf(
  chart: Chart,
  title: string | undefined,
  { across, down }: ReturnType<typeof gridFor>,
  most: number,
): string[] {
  const options = [
    `scale only axis, width=${number(across - MARGINS.across)}bp, height=${number(down - MARGINS.down)}bp`,
    ...axisOptions('x', chart.x),
    ...axisOptions('y', chart.y),
    ...(title
      ? [
          `title={${texText(shorten(title, Math.floor(across / LETTER)))}}, title style={yshift=-4pt}`,
        ]
      : []),
    'xlabel near ticks, ylabel near ticks, font=\\footnotesize, tick align=outside, tick pos=left',
    'grid=major, grid style={black!10}, unbounded coords=jump, scaled ticks=false',
  ];
  const guide = chart.guide?.map(({ x, y }) => pair([x, y], chart)) ?? [];
  return [
    '\\begin{tikzpicture}[baseline=(current axis.north)]',
    '  \\begin{axis}[',
    ...options.map((line) => `    ${line},`),
    '  ]',
    ...chart.traces.flatMap((trace) => plotsOf(trace, chart, most)),
    ...(guide.length > 0 ? [`    \\addplot[dashed] coordinates {${guide.join(' ')}};`] : []),
    '  \\end{axis}',
    '\\end{tikzpicture}',
  ];
}

/** A box of its own, so that TeX sets the entries in as many lines as the paper's font needs. */
function legendEntry(entry: LegendEntry, width: number): string {
  const colour = colourOf(entry.colour);
  const line = entry.line
    ? `\\draw[${colour}, line width=0.9pt, ${LINES[entry.line]}] (0,0) -- (0.5,0);`
    : '';
  const mark = entry.symbol
    ? `\\draw[${colour}] plot[${markOf(entry)}] coordinates {(0.25,0)};`
    : '';
  const text = texText(shorten(textOf(entry), Math.floor(width / LETTER) - 6));
  return `\\mbox{\\tikz[baseline=-0.55ex]{${line}${mark}}~${text}}\\hspace{1em}%`;
}

export function pgfplotsOf({ panels, legend: shared }: PaperFigure, asked?: number): string {
  const grid = gridFor(panels.length, asked);
  const { columns, across } = grid;
  const charts = panels.map(({ chart }) => chart);
  // A trace may be a line, a prediction and both sides of a band.
  const most = Math.max(
    4,
    Math.floor(MOST_POINTS / (2 * charts.flatMap(({ traces }) => traces).length)),
  );
  const cells = charts.map((chart, i) => {
    const picture = pictureOf(chart, panels[i].title, grid, most).join('\n');
    const ends = (i + 1) % columns === 0 || i === charts.length - 1;
    return `\\makebox[${number(across - 0.01)}bp]{%\n${picture}}${ends ? '\\par\\smallskip' : '%'}`;
  });
  // Events are not drawn.
  const legend = (shared ?? charts[0].legend).filter(({ line }) => line !== 'dotted');
  return texFile('pgfplots', [
    `\\begin{minipage}{${number(columns * across)}bp}\\centering`,
    ...cells,
    '\\footnotesize',
    ...legend.map((entry) => legendEntry(entry, columns * across)),
    '\\end{minipage}',
  ]);
}
