import type { Neighbourhood } from '../../../core/agent/settings.js';
import { Workspace } from '../../../core/kernels/workspace.js';
import type { Received } from '../../../core/plugin.js';

/** The messages of all agents in one exchange. Mixing them is one sparse product. */
export class StackedInbox implements Pick<Received, 'mix' | 'push'> {
  private readonly workspace = new Workspace();
  /** Where the matrix stands: its rows' starts, its terms' senders, and their weights. */
  private readonly matrix: [number, number, number];
  /** Where each field of the message starts, and then where the last one ends. */
  private starts: number[];

  constructor(
    private readonly neighbourhoods: Neighbourhood[],
    private readonly trials: number,
  ) {
    // In agent order, as each agent sums them.
    const rows = neighbourhoods.map((own) =>
      [own, ...own.neighbours].sort((a, b) => a.index - b.index),
    );
    const terms = rows.flat();
    const [senders, weights] = [rows.length + 1, rows.length + 1 + terms.length];
    this.matrix = [0, senders, weights];
    this.starts = [weights + terms.length];
    const { workspace } = this;
    workspace.reserve(this.starts[0]).numbers.set(
      terms.map(({ weight }) => weight),
      weights,
    );
    workspace.integersAt(senders).set(terms.map(({ index }) => index));
    const starts = workspace.integersAt(0);
    rows.forEach(({ length }, k) => (starts[k + 1] = starts[k] + length));
  }

  /** Takes a copy, since the algorithm may then change its vectors. */
  post(fields: Float64Array[]): void {
    const starts = (this.starts = [this.starts[0]]);
    for (const [f, field] of fields.entries()) {
      starts.push(starts[f] + field.length);
      this.workspace.reserve(starts[f + 1]).numbers.set(field, starts[f]);
    }
  }

  mix(out: Float64Array, field = 0): void {
    const { workspace, starts, trials } = this;
    const [agents, at] = [this.neighbourhoods.length, starts.at(-1)!];
    const sizes = [agents, trials, out.length / (agents * trials)] as const;
    workspace.reserve(at + out.length).mix(at, starts[field], this.matrix, sizes);
    out.set(workspace.numbers.subarray(at, at + out.length));
  }

  /** Symmetric weights serve for both. */
  push(out: Float64Array, field = 0): void {
    this.mix(out, field);
  }
}
