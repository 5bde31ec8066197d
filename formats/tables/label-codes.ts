import { InputError } from '../../core/errors.js';
import { TABLE_LIMITS } from './limits.js';
import { labelKey } from './names.js';

/** Numbers a file's class labels as they come. Two spellings of one label get one code. */
export class LabelCodes {
  /** A label's code is its place here. */
  readonly labels: string[] = [];
  private readonly codes = new Map<string, number>();

  /** `where` names their column or their file. */
  constructor(private readonly where: () => string) {}

  codeOf(label: string): number {
    const { codes, labels } = this;
    if (codes.has(label)) return codes.get(label)!;
    if (codes.size === TABLE_LIMITS.labels) {
      throw new InputError(
        `${this.where()} holds more than ${TABLE_LIMITS.labels} different values, and the cost takes classes`,
        'data.target',
      );
    }
    const known = labels.findIndex((it) => labelKey(it) === labelKey(label));
    const code = known < 0 ? labels.push(label) - 1 : known;
    codes.set(label, code);
    return code;
  }
}
