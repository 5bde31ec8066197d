import { InputError } from '../errors.js';
import { traitsOf } from '../objectives/traits.js';
import type { Cost } from '../plugin.js';
import { isByClass } from './table-fields.js';
import type { TableData } from './table-schema.js';

/** It may hold its own labels, and images. NumPy gives every archive this ending. */
const isArchive = ({ path }: { path: string }) => /\.npz$/i.test(path);

/** Fills the defaults that depend on other fields, and refuses settings that cannot apply. */
export function resolveTableData<Data extends TableData>(given: Data, cost: Cost): Data {
  const data: TableData = given;
  const refuse = (field: string, why: string) => {
    throw new InputError(why, `data.${field}`);
  };
  const linear = 'target' in cost;
  if (!linear) {
    const why = `does not apply to the ${cost.name} cost, which reads its columns as they are`;
    if (data.target !== undefined) refuse('target', why);
    if (data.test) refuse('test', `the ${cost.name} cost has no target to score`);
    if (data.intercept) refuse('intercept', why);
    if (data.standardize) refuse('standardize', why);
    if (data.kind === 'file' && data.holdout > 0) refuse('holdout', why);
    if (data.kind === 'file' && data.validation) refuse('validation', why);
    if (data.kind === 'file' && data.categories) refuse('categories', why);
    if (data.kind === 'file' && data.labels) refuse('labels', why);
    if (data.split === 'sorted') refuse('split', `the ${cost.name} cost has no target to sort by`);
  }
  if (!traitsOf(cost).predicts) {
    const why = `the ${cost.name} cost has no predict, so it cannot be scored`;
    if (data.test) refuse('test', why);
    if (data.kind === 'file' && data.holdout > 0) refuse('holdout', why);
    if (data.kind === 'file' && data.validation) refuse('validation', why);
  }
  if (data.positive !== undefined && !(linear && cost.target === 'class')) {
    refuse('positive', `applies to a two-class cost such as logistic, not to ${cost.name}`);
  }
  if (isByClass(data.split) && !(linear && cost.target !== 'number')) {
    const [name] = Object.keys(data.split!);
    const orElse = linear ? '. Try sorted' : '';
    refuse('split', `${name} deals out classes, and the ${cost.name} cost has none${orElse}`);
  }
  if (
    data.kind === 'file' &&
    data.test &&
    !data.labels !== !data.test.labels &&
    ![data, data.test].some(isArchive)
  )
    refuse('test.labels', data.labels ? 'is missing' : 'needs data.labels too');
  if (data.kind === 'file' && data.path === '-') {
    refuse('path', 'standard input is read with kind: stream');
  }
  if (data.test && data.kind === 'file' && data.holdout > 0)
    refuse('test', 'give test or holdout, not both');
  if (data.test?.path === '-') refuse('test', 'must be a file, not standard input');
  const own = data.path.includes('{agent}') || data.path === '-';
  return {
    ...given,
    split: data.split ?? (own ? 'none' : 'round-robin'),
    // Only the files can tell whether they hold images.
    standardize:
      data.standardize ??
      (data.kind === 'file' && (data.labels || isArchive(data)) ? undefined : linear),
    intercept: data.intercept ?? linear,
  };
}
