/** An experiment written again, with each algorithm's best values. */
import { Document, isScalar, visit } from 'yaml';
import { isJsonObject } from '../core/json.js';
import { setPath } from '../core/experiment/paths.js';
import type { ExperimentInput } from '../core/experiment/types.js';
import type { Result } from '../core/result.js';
import { plain } from '../core/text.js';
import type { Tuning } from './tuning.js';

export const TUNED = 'tuned.yaml';
export const isOwn = (path: string) => path.startsWith('algorithms.');

type Anchor = (dataPath: string) => string;

/** Anchors every data path in `value`. `path` is where it stands in the experiment. */
function anchored(value: unknown, path: string, anchor: Anchor): unknown {
  if (
    typeof value === 'string' &&
    value !== '-' &&
    /^data\.(path|labels|test(\.path|\.labels)?)$/.test(path)
  )
    return anchor(value);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) =>
      path === 'data.files' ? [anchor(key), it] : [key, anchored(it, `${path}.${key}`, anchor)],
    ),
  );
}

/** Fields that all algorithms share, such as the seed, stay in the sweep. */
export function tunedYaml(
  { experiment, plugins }: Result,
  { best, by, replaces, warnings }: Tuning,
  { sweep, ...input } = experiment as ExperimentInput,
  anchor: Anchor = (path) => path,
): string {
  const algorithms = best.map(({ label, parameters }) => {
    const probe = { algorithms: input.algorithms };
    for (const [path, value] of Object.entries(parameters)) setPath(probe, path, value);
    return probe.algorithms[experiment.algorithms.findIndex((it) => it.label === label)];
  });
  const kept = Object.entries(sweep!)
    .filter(([path]) => !isOwn(path))
    .map(([path, values]) => [path, values.map((value) => anchored(value, path, anchor))]);
  const tuned = {
    ...input,
    data: anchored(input.data, 'data', anchor),
    algorithms,
    ...(kept.length > 0 && { sweep: Object.fromEntries(kept) }),
  };
  const yaml = new Document(tuned, { aliasDuplicateObjects: false });
  visit(yaml, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
  const needs = Object.keys(plugins).length > 0 ? ' Run it with the same --plugin.' : '';
  yaml.commentBefore = [
    `Each algorithm has the values that were best by ${by}${replaces ? ', on validation rows' : ''}.${needs}`,
    ...warnings,
  ]
    .map((line) => ` ${plain(line)}`)
    .join('\n');
  return yaml.toString({ flowCollectionPadding: false });
}
