import { InputError } from '../errors.js';
import { listed, suggestion } from '../text.js';

type Holder = Record<string, unknown>;

const isHolder = (value: unknown): value is Holder => typeof value === 'object' && value !== null;
const labelOf = (item: unknown) => (isHolder(item) ? String(item.label ?? item.name ?? '') : '');

/** The places in a list that a path's start names, and the rest of the path. */
function placesIn(list: unknown[], keys: string[], path: string): [number[], string[]] {
  const labels = list.map(labelOf);
  // A label may itself hold dots, as in "μ = 0.01".
  for (let taken = keys.length; taken > 0; taken--) {
    const place = labels.indexOf(keys.slice(0, taken).join('.'));
    if (place >= 0) return [[place], keys.slice(taken)];
  }
  const [key, ...rest] = keys;
  if (key === '*') return [[...list.keys()], rest];
  if (/^\d+$/.test(key) && Number(key) < list.length) return [[Number(key)], rest];
  const named = labels.filter(Boolean);
  const known = named.length > 0 ? `labels are ${listed(named)}` : `length is ${list.length}`;
  throw new InputError(
    `"${key}" is not in that list, whose ${known}.${suggestion(key, named)}`,
    path,
  );
}

function set(holder: Holder, keys: string[], value: unknown, path: string): void {
  const [places, rest] = Array.isArray(holder)
    ? placesIn(holder, keys, path)
    : [[keys[0]], keys.slice(1)];
  for (const place of places) {
    if (rest.length === 0) {
      holder[place] = structuredClone(value);
      continue;
    }
    // A copy, since YAML aliases let two fields share one object.
    const inner = Object.hasOwn(holder, place) ? holder[place] : undefined;
    const copy = Array.isArray(inner) ? [...inner] : isHolder(inner) ? { ...inner } : {};
    holder[place] = copy;
    set(copy as Holder, rest, value, path);
  }
}

/** Sets a dotted path. A list's item is named by its label, by its place from 0, or all by `*`. */
export function setPath(experiment: unknown, path: string, value: unknown): void {
  const keys = path.split('.');
  if (!isHolder(experiment) || keys.some((key) => key === '' || key === '__proto__')) {
    throw new InputError(`"${path}" is not a field path, such as topology.agents`);
  }
  // A sweep's keys are themselves paths.
  const swept = keys[0] === 'sweep' && keys.length > 1;
  set(experiment, swept ? ['sweep', keys.slice(1).join('.')] : keys, value, path);
}

/** Where a path of one algorithm's own leads within it, as `stepSize` does. */
export function fieldOfAlgorithm(path: string, label: string): string | undefined {
  const own = `algorithms.${label}.`;
  return path.startsWith(own)
    ? path.slice(own.length)
    : /^algorithms\.[^.]+\.(.+)/s.exec(path)?.[1];
}
