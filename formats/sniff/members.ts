/** Tells by their names which arrays of an .npz archive hold the rows, and which their targets. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/data/file-settings.js';
import { listed } from '../../core/text.js';
import { quoted } from '../tables/names.js';
import { lineFor } from './sniffed.js';

const USES = ['training', 'test'] as const;
export type Use = (typeof USES)[number];
export type ArrayRole = 'rows' | 'labels';
/** Each array's sizes, where it is one of plain numbers or text. */
export type Shapes = Map<string, number[] | undefined>;

/** The setting that names each array. */
export const MEMBER_SETTINGS = {
  training: { rows: 'array', labels: 'labelsArray' },
  test: { rows: 'testArray', labels: 'testLabelsArray' },
} as const satisfies Record<Use, Record<ArrayRole, keyof FileSettings>>;

const WORDS = {
  rows: 'xs?|data|features?|images?|imgs?|inputs?',
  labels: 'ys?|labels?|targets?|class(es)?',
  training: 'train(ing)?|trn?',
  test: 'test|te|tst',
};

const isTable = (shape: number[] = []) => shape.slice(1).some((size) => size > 1);

/** Such as `x_train`, `trainImages` and `Ytr`, or with no `use`, `X` and `labels`. */
function namedAs(names: string[], role: ArrayRole, use?: Use): string[] {
  const [what, when] = [`(${WORDS[role]})`, use && `(${WORDS[use]})`];
  const pattern = when ? `${what}[-_ .]?${when}|${when}[-_ .]?${what}` : what;
  const whole = new RegExp(`^(${pattern})$`, 'i');
  return names.filter((name) => whole.test(name));
}

/** The other words of a name that starts or ends with one for this role. */
function restOf(name: string, role: ArrayRole): string | undefined {
  const word = new RegExp(`^(${WORDS[role]})[-_ .]|[-_ .](${WORDS[role]})$`, 'i');
  return word.test(name) ? name.replace(word, '') : undefined;
}

/** The array that plainly has this role. An archive made for one use may be put to the other. */
export function memberFor(names: string[], role: ArrayRole, use: Use): string | undefined {
  if (names.length === 1) return names[0];
  // np.savez(file, X, y) gives these.
  if (String(names) === 'arr_0,arr_1') return names[role === 'rows' ? 0 : 1];
  const own = namedAs(names, role, use);
  // X beside X_test is for training, but beside X_train it may be all rows.
  const apt = use === 'test' && own.length > 0 ? own : [...own, ...namedAs(names, role)];
  const found = apt.length > 0 ? apt : USES.flatMap((other) => namedAs(names, role, other));
  // "classes" beside "y" are the labels' names.
  const likely = found.length > 1 ? found.filter((name) => !/^classes$/i.test(name)) : found;
  return likely.length === 1 ? likely[0] : undefined;
}

/** A vector beside a matrix is no table, as the solution x beside A and y shows. */
export function rowsFor(shapes: Shapes, names: string[], use: Use): string | undefined {
  const name = memberFor(names, 'rows', use);
  const isVector = name !== undefined && shapes.get(name)?.length === 1;
  return isVector && [...shapes.values()].some(isTable) ? undefined : name;
}

/** The targets that go with the array `rows`, as `y_test` does with `x_test`. */
export function labelsFor(names: string[], rows: string): string | undefined {
  if (String(names) === 'arr_0,arr_1') return rows === 'arr_0' ? 'arr_1' : undefined;
  const use = USES.find((it) => namedAs([rows], 'rows', it).length > 0);
  // Such as the "val" of val_images. Its targets are not the plain y.
  const part = restOf(rows, 'rows');
  if (part && !use) return names.find((name) => restOf(name, 'labels') === part);
  const others = namedAs(names, 'labels', use).filter((name) => name !== rows);
  return others.length > 1 ? memberFor(others, 'labels', use ?? 'training') : others[0];
}

export const testMembers = (names: string[]) => namedAs(names, 'rows', 'test');

/** `rows` is their array, if that is known. It offers the first table, or the last for a test, with targets of its length. */
export function whichMembers(
  shapes: Shapes,
  roles: ArrayRole[],
  use: Use,
  shown: string,
  rows?: string,
): InputError {
  const all = [...shapes].map(
    ([name, shape]) => quoted(name) + (shape ? ` (${shape.join(' × ')})` : ''),
  );
  const names = [...shapes.keys()];
  const tables = names.filter((name) => isTable(shapes.get(name)));
  const table = rows ?? tables.at(use === 'test' ? -1 : 0) ?? 'NAME';
  const [count] = shapes.get(table) ?? [];
  const fits = (name: string, shape = shapes.get(name)) =>
    name !== table && shape && !isTable(shape) && shape[0] === (count ?? shape[0]);
  // Targets that were saved before the test rows are likely those of the training rows.
  const labels = names.slice(use === 'test' ? names.indexOf(table) + 1 : 0).find((it) => fits(it));
  const examples = { rows: table, labels: labels ?? 'NAME' };
  const lines = roles.map((role) => lineFor(MEMBER_SETTINGS[use][role], examples[role]));
  const what = roles.map((role) => (role === 'rows' ? 'the rows' : 'the targets')).join(' and ');
  const orElse = roles.includes('labels')
    ? '. If the targets are a column of the rows, give its number as target'
    : '';
  return new InputError(
    `${shown} has the arrays ${listed(all, 20)}. Add to data the names of ${what}, as in ${lines.join(' and ')}${orElse}`,
    `data.${MEMBER_SETTINGS[use][roles[0]]}`,
  );
}
