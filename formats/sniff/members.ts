/** Tells by their names which arrays of an .npz archive hold the rows, and which their targets. */
import { InputError } from '../../core/errors.js';
import type { FileSettings } from '../../core/experiment/file-settings.js';
import { listed } from '../../core/text.js';
import { quoted } from '../tables/names.js';
import { lineFor } from './sniffed.js';

const USES = ['training', 'test'] as const;
export type Use = (typeof USES)[number];
export type Role = 'rows' | 'labels';

/** The setting that names each array. */
export const MEMBER_SETTINGS = {
  training: { rows: 'array', labels: 'labelsArray' },
  test: { rows: 'testArray', labels: 'testLabelsArray' },
} as const satisfies Record<Use, Record<Role, keyof FileSettings>>;

const WORDS = {
  rows: 'xs?|data|features?|images?|imgs?|inputs?',
  labels: 'ys?|labels?|targets?|class(es)?',
  training: 'train(ing)?|trn?',
  test: 'test|te|tst',
};

/** Such as `x_train`, `trainImages` and `Ytr`, or with no `use`, `X` and `labels`. */
function namedAs(names: string[], role: Role, use?: Use): string[] {
  const [what, when] = [`(${WORDS[role]})`, use && `(${WORDS[use]})`];
  const pattern = when ? `${what}[-_ .]?${when}|${when}[-_ .]?${what}` : what;
  const whole = new RegExp(`^(${pattern})$`, 'i');
  return names.filter((name) => whole.test(name));
}

/** The array that plainly has this role. An archive made for one use may be put to the other. */
export function memberFor(names: string[], role: Role, use: Use): string | undefined {
  if (names.length === 1) return names[0];
  // np.savez(file, X, y) gives these.
  if (String(names) === 'arr_0,arr_1') return names[role === 'rows' ? 0 : 1];
  const apt = [...namedAs(names, role, use), ...namedAs(names, role)];
  const found = apt.length > 0 ? apt : USES.flatMap((other) => namedAs(names, role, other));
  // "classes" beside "y" are the labels' names.
  const likely = found.length > 1 ? found.filter((name) => !/^classes$/i.test(name)) : found;
  return likely.length === 1 ? likely[0] : undefined;
}

/** The targets that go with the array `rows`, as `y_test` does with `x_test`. */
export function labelsFor(names: string[], rows: string): string | undefined {
  if (String(names) === 'arr_0,arr_1') return rows === 'arr_0' ? 'arr_1' : undefined;
  const use = USES.find((it) => namedAs([rows], 'rows', it).length > 0);
  const others = namedAs(names, 'labels', use).filter((name) => name !== rows);
  return others.length > 1 ? memberFor(others, 'labels', use ?? 'training') : others[0];
}

export const testMembers = (names: string[]) => namedAs(names, 'rows', 'test');

/** `shapes` has each array's sizes, where it is one of plain numbers or text. */
export function whichMembers(
  shapes: Map<string, number[] | undefined>,
  roles: Role[],
  use: Use,
  shown: string,
): InputError {
  const all = [...shapes].map(
    ([name, shape]) => quoted(name) + (shape ? ` (${shape.join(' × ')})` : ''),
  );
  const having = (axes: (count: number) => boolean) =>
    [...shapes].find(([, shape]) => shape && axes(shape.length))?.[0] ?? 'NAME';
  const examples = { rows: having((axes) => axes > 1), labels: having((axes) => axes === 1) };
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
