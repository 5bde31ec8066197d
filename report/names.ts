import { formatValue } from './format.js';

/** A run, its prediction, or a fit across runs. */
export interface Labelled {
  label: string;
  algorithm?: string;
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
    if (!shared && (ending.length > 4 || parts[from - 1] === '*')) return ending;
  }
  return path;
}

const PUBLISHED = new Map(
  Object.entries({
    ...{ dgd: 'DGD', diffusion: 'Diffusion', extra: 'EXTRA', 'exact-diffusion': 'Exact diffusion' },
    ...{
      diging: 'DIGing',
      next: 'NEXT',
      'aug-dgm': 'Aug-DGM',
      uda: 'UDA',
      nids: 'NIDS',
      'pg-extra': 'PG-EXTRA',
    },
    ...{ 'gradient-push': 'Gradient-push', 'push-diging': 'Push-DIGing', 'push-pull': 'Push-Pull' },
    ...{ 'non-cooperative': 'Non-cooperative', centralized: 'Centralized' },
    ...{ 'saddle-point': 'Saddle point', 'online-gradient': 'Online gradient' },
  }),
);

/** The user's label, or else a built-in algorithm's published name. */
export const nameOf = ({ label, algorithm }: Pick<Labelled, 'label' | 'algorithm'>) =>
  (label === algorithm && PUBLISHED.get(label)) || label;

/** For the terminal and for CSV files, which have the label that a command or a script can name it by. */
export const byLabel = <Run extends Labelled>(run: Run): Run => ({ ...run, algorithm: '' });

/** Swept values: `stepSize=0.01, batch=4`. */
export function settingName(parameters: Labelled['parameters']): string {
  const paths = Object.keys(parameters);
  return paths
    .map((path) => `${shortPath(path, paths)}=${formatValue(parameters[path])}`)
    .join(', ');
}

/** Its name with its swept values: `DGD, stepSize=0.01`. */
export const runName = (run: Labelled) =>
  [nameOf(run), settingName(run.parameters)].filter(Boolean).join(', ');

/** A run's name with its swept values in brackets, so that it can stand in a list. */
export const bracketed = (name: string) => name.replace(/, (.*)/, ' ($1)');
