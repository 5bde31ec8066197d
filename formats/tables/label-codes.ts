import { InputError } from '../../core/errors.js';
import { TABLE_LIMITS } from './limits.js';

/** Numbers a file's class labels as they come. */
export class LabelCodes {
  /** A label's code is its place here. */
  readonly labels: string[] = [];
  private readonly codes = new Map<string, number>();

  /** `where` names their column or their file. */
  constructor(private readonly where: () => string) {}

  /** `label` is as `nameOfCell` gives it. */
  codeOf(label: string): number {
    const { codes, labels } = this;
    const known = codes.get(label);
    if (known !== undefined) return known;
    if (codes.size === TABLE_LIMITS.labels) {
      throw new InputError(
        `${this.where()} holds more than ${TABLE_LIMITS.labels} different values, and the cost takes classes`,
        'data.target',
      );
    }
    // A copy, as a slice would keep its whole batch of text alive.
    const copy = Buffer.from(label).toString();
    codes.set(copy, labels.length);
    return labels.push(copy) - 1;
  }
}
