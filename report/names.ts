import { formatValue, shorten } from './format.js';

/** A run, its prediction, or a fit across runs. */
export interface Labelled {
  label: string;
  algorithm?: string;
  parameters: Record<string, unknown>;
}

export function sweptPaths(runs: readonly Labelled[]): string[] {
  return [...new Set(runs.flatMap((run) => Object.keys(run.parameters)))];
}

/** A path without what only says where a sweep applies it. */
const fieldOf = (path: string) => path.replace(/^algorithms\.|(?<=\.)\*\./g, '');

/** The shortest ending that tells a swept field from the others: `stepSize`, `delay.ms`. */
export function shortPath(path: string, paths: readonly string[]): string {
  const parts = fieldOf(path).split('.');
  const others = paths.filter((other) => other !== path).map((other) => `.${fieldOf(other)}`);
  for (let from = parts.length - 1; from > 0; from--) {
    const ending = parts.slice(from).join('.');
    if (ending.length > 4 && !others.some((other) => other.endsWith(`.${ending}`))) return ending;
  }
  return parts.join('.');
}

const TITLES = new Map([
  ['iterations', 'Iterations T'],
  ['topology.agents', 'Agents'],
]);

/** A swept field in words, for an axis or a heading: "Step size", "Network delay (ms)". */
export function titleOfPath(path: string): string {
  const words = fieldOf(path)
    .replace(/\.kind$/, '')
    .replace(/(\.ms|Ms)$/, ' (ms)')
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/ mbps$/, ' (Mbps)')
    .replace(/(?<!\d)\.|\.(?!\d)/g, ' ');
  return (
    TITLES.get(path) ??
    shorten(
      words.replace(/^[a-z](?=[a-z])/, (it) => it.toUpperCase()),
      48,
    )
  );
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
    ...{ 'ad-psgd': 'AD-PSGD', 'non-cooperative': 'Non-cooperative', centralized: 'Centralized' },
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
