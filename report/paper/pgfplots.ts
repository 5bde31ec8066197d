/** A figure for pgfplots, with its data in the same file. It takes the paper's own font. */
import { has, type Axis, type Chart, type Trace } from '../figures/chart.js';
import { tickText } from '../figures/frame.js';
import { textWidth, type LegendEntry } from '../figures/legend.js';
import { shorten, thinned } from '../format.js';
import type { PaperFigure } from './choose.js';
import { gridFor } from './page-size.js';
import { texFile, texNumbers, texText } from './tex.js';

/** Of one figure. TeX's memory holds not many more. */
const MOST_POINTS = 6000;
/** In points: what a panel has beside its frame. */
const MARGINS = { across: 50, down: 34 };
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

/** TeX's lengths end at about five metres, so a point far outside the frame is moved nearer. */
function nearFrame(value: number, { log, domain }: Axis): number {
  const [low, high] = log ? domain.map(Math.log) : domain;
  const near = Math.min(
    high + 8 * (high - low),
    Math.max(low - 8 * (high - low), log ? Math.log(value) : value),
  );
  return log ? Math.exp(near) : near;
}

function plotsOf(trace: Trace, { x, y, intervals }: Chart, most: number): string[] {
  const { symbol, markers } = trace;
  const [from, to] = x.domain;
  const within = trace.points.filter(
    (_, i, all) => (all[i + 1]?.x ?? Infinity) >= from && (all[i - 1]?.x ?? -Infinity) <= to,
  );
  const points = thinned(within, most);
  const plot = (options: string, rows: number[][], after = '') => {
    const lines = rows.map(
      ([across, up]) => `      ${number(nearFrame(across, x))} ${number(nearFrame(up, y))}`,
    );
    const drawn = rows.some(([, up]) => Number.isFinite(up));
    return drawn
      ? [
          `    \\addplot[${colourOf(trace.colour)}, ${options}, forget plot] table {`,
          '      x y',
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

function axisOptions(name: 'x' | 'y', { label, log, domain, names, ticks }: Axis): string[] {
  const places = names ? [...names.keys()] : ticks;
  const labels =
    names?.map((it) => texText(shorten(it, 32))) ?? ticks?.map((it) => texNumbers(tickText(it)));
  return [
    `${name}label={${texText(label)}}`,
    `${name}mode=${log ? 'log' : 'normal'}, ${name}min=${number(domain[0])}, ${name}max=${number(domain[1])}`,
    ...(places
      ? [
          `${name}tick={${places.map(number)}}, ${name}ticklabels={${labels!.map((it) => `{${it}}`)}}`,
        ]
      : []),
    ...(names && names.join().length > 36
      ? ['x tick label style={rotate=30, anchor=north east}']
      : []),
  ];
}

function pictureOf(
  { title, chart }: PaperFigure['panels'][0],
  across: number,
  down: number,
  most: number,
): string[] {
  const legend = chart.legend
    .filter(({ line }) => line !== 'dotted')
    .map((entry) => ({ ...entry, text: shorten(entry.text, Math.floor(across / 4.5) - 6) }));
  const widest = 30 + 0.68 * Math.max(0, ...legend.map(({ text }) => textWidth(text)));
  const options = [
    `scale only axis, width=${number(across - MARGINS.across)}bp, height=${number(down - MARGINS.down)}bp`,
    ...axisOptions('x', chart.x),
    ...axisOptions('y', chart.y),
    ...(title
      ? [`title={${texText(shorten(title, Math.floor(across / 4.5)))}}, title style={yshift=-4pt}`]
      : []),
    'xlabel near ticks, ylabel near ticks, font=\\footnotesize, tick align=outside, tick pos=left',
    'grid=major, grid style={black!10}, unbounded coords=jump, clip mode=individual',
    `legend columns=${Math.max(1, Math.floor(across / widest))}, legend cell align=left`,
    'legend style={draw=none, fill=none, at={(xticklabel cs:0.42)}, yshift=-12pt, anchor=north, font=\\scriptsize}',
  ];
  const guide = chart.guide?.map(({ x, y }) => `(${number(x)}, ${number(y)})`) ?? [];
  return [
    '\\begin{tikzpicture}[baseline=(current axis.north)]',
    '  \\begin{axis}[',
    ...options.map((line) => `    ${line},`),
    '  ]',
    ...chart.traces.flatMap((trace) => plotsOf(trace, chart, most)),
    ...(guide.length > 0
      ? [`    \\addplot[dashed, forget plot] coordinates {${guide.join(' ')}};`]
      : []),
    ...legend.map((entry) => {
      const style = [
        colourOf(entry.colour),
        entry.line ? LINES[entry.line] : 'only marks',
        markOf(entry),
      ];
      return `    \\addlegendimage{${style.join(', ')}} \\addlegendentry{{${texText(entry.text)}}}`;
    }),
    '  \\end{axis}',
    '\\end{tikzpicture}',
  ];
}

export function pgfplotsOf({ panels }: PaperFigure, width?: number): string {
  const { columns, across, down } = gridFor(panels.length, width);
  const traces = panels.reduce((sum, { chart }) => sum + chart.traces.length, 0);
  // A trace may be a line, a prediction and both sides of a band.
  const most = Math.max(4, Math.floor(MOST_POINTS / (2 * traces)));
  const cells = panels.map((panel, i) => {
    const end = i === panels.length - 1 ? '' : (i + 1) % columns === 0 ? '\\\\' : '&';
    return `\\makebox[${number(across)}bp]{%\n${pictureOf(panel, across, down, most).join('\n')}}${end}`;
  });
  return texFile('pgfplots', [
    `\\begin{tabular}{@{}${'c@{}'.repeat(columns)}}`,
    ...cells,
    '\\end{tabular}',
  ]);
}
