/** How runs are told apart: by colour and, for print in grey, by marker as well. */
import * as Plot from '@observablehq/plot';
import { thinned } from '../format.js';
import { nameOf, runName, type Labelled } from '../names.js';

/** Six of Okabe and Ito's colours for colour-blind readers, then Paul Tol's and a grey. */
export const COLOURS = [
  ...['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'],
  ...['#882255', '#999933', '#888888'],
];
const SYMBOLS = ['circle', 'square', 'triangle', 'diamond', 'cross', 'star', 'wye'] as const;

/** Past this many, series lose their markers, bands and predictions, and share the legend. */
export const MOST_DISTINCT = 24;

export interface Style {
  name: string;
  colour: string;
  symbol?: Plot.SymbolName;
  /** What the legend calls it, if it has an entry. */
  legend?: string;
}

export const colourOf = (index: number) => COLOURS[index % COLOURS.length];

function crowdStyles(names: string[], labelOf: number[], runs: readonly Labelled[]): Style[] {
  const labels = new Set(labelOf).size;
  if (labels > 1 && labels <= COLOURS.length) {
    return names.map((name, i) => ({
      name,
      colour: colourOf(labelOf[i]),
      legend: nameOf(runs[i]),
    }));
  }
  const ramp = Plot.scale({ color: { scheme: 'viridis', domain: [0, names.length / 0.85] } });
  const listed = new Set(thinned([...names.keys()], 8));
  return names.map((name, i) => ({
    name,
    colour: ramp.apply(i),
    legend: listed.has(i) ? name : undefined,
  }));
}

/** In a sweep of several algorithms, colour is the algorithm and the marker its sweep values. */
export function stylesOf(runs: readonly Labelled[]): Style[] {
  const places = (keys: string[]) => {
    const distinct = [...new Set(keys)];
    return keys.map((key) => distinct.indexOf(key));
  };
  const names = runs.map(runName);
  const labelOf = places(runs.map((run) => run.label));
  if (runs.length > MOST_DISTINCT) return crowdStyles(names, labelOf, runs);
  const settingOf = places(runs.map((run) => JSON.stringify(run.parameters)));
  const fits = (indices: number[], most: number) => indices.includes(1) && !indices.includes(most);
  const crossed = fits(labelOf, COLOURS.length) && fits(settingOf, SYMBOLS.length);
  return names.map((name, i) => ({
    name,
    legend: name,
    colour: colourOf(crossed ? labelOf[i] : i),
    symbol: SYMBOLS[(crossed ? settingOf[i] : i) % SYMBOLS.length],
  }));
}
