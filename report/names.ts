import { formatValue } from './format.js';

/** A run, its prediction, or a fit across runs. */
export interface Labelled {
  label: string;
  parameters: Record<string, unknown>;
}

export function sweptPaths(runs: readonly Labelled[]): string[] {
  return [...new Set(runs.flatMap((run) => Object.keys(run.parameters)))];
}

/** The shortest ending that tells a swept field from the others: `stepSize`, `delay.ms`. */
export function shortPath(path: string, paths: readonly string[]): string {
  const parts = path.split('.');
  for (let from = parts.length - 1; from > 0; from--) {
    const ending = parts.slice(from).join('.');
    const shared = paths.some((other) => other !== path && `.${other}`.endsWith(`.${ending}`));
    if (!shared && ending.length > 4) return ending;
  }
  return path;
}

/** The label with its sweep values: `dgd, stepSize=0.01`. */
export function runName({ label, parameters }: Labelled): string {
  const paths = Object.keys(parameters);
  const values = paths.map((path) => `${shortPath(path, paths)}=${formatValue(parameters[path])}`);
  return [label, ...values].join(', ');
}

/** A run's name with its swept values in brackets, so that it can stand in a list. */
export const bracketed = (name: string) => name.replace(/, (.*)/, ' ($1)');
