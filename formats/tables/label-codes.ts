import { InputError } from '../../core/errors.js';
import { TABLE_LIMITS } from './limits.js';
import { labelKey } from './names.js';

/** Numbers a file's class labels as they come. Two spellings of one label get one code. */
export class LabelCodes {
  /** A label's code is its place here. */
  readonly labels: string[] = [];
  /** The cells that may be fractions, each with its label. */
  private readonly pointed = new Map<string, string>();
  private readonly codes = new Map<string, number>();

  /** `where` names their column or their file. */
  constructor(private readonly where: () => string) {}

  /** As `ShardSummary` has them. */
  get fractions(): string[] | undefined {
    const all = [...this.pointed].flatMap(([cell, label]) => {
      const zeros = /^[+-]?\d*[.,]\d*[1-9](0*)$/.exec(cell)?.[1];
      return zeros !== undefined && labelKey(label).includes('.') ? labelKey(label) + zeros : [];
    });
    return all.length > 0 ? all : undefined;
  }

  /** `cell` is how the file spells it. */
  codeOf(label: string, cell = label): number {
    const { codes, labels, pointed } = this;
    // A copy, as a slice would keep its whole batch of text alive.
    if (label.includes('.') && !pointed.has(cell)) pointed.set(Buffer.from(cell).toString(), label);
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
