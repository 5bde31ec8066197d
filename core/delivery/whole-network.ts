import type { Neighbourhood } from '../agent/settings.js';
import { Workspace } from '../kernels/workspace.js';
import { COUNTER, COUNTERS } from '../measurement/measurement.js';
import { wireBytes } from '../network/framing.js';
import { isInstant, Link, type LinkTotals } from '../network/link.js';
import { isPaced, Pace } from '../network/pace.js';
import type { Fields, Received } from '../plugin.js';
import type { Delivery } from './delivery.js';
import { checkCombinable, layoutOf, OTHER_SIZES, type MessageLayout } from './layout.js';
import { MissingReadGuard } from './missing-read-guard.js';
import type { DeliveryOptions } from './neighbours.js';

function refuse(): never {
  throw new Error(
    'an algorithm or transform that declares `stacks` must not deal with single neighbours',
  );
}

/**
 * The exchanges within a block of all agents, in lock-step on one undirected graph. Mixing is one sparse
 * product, and each agent has a clock of its own, which waits for the last message to it.
 */
export class WholeNetwork implements Delivery, Received {
  readonly counters = new Float64Array(COUNTERS);
  readonly guard: MissingReadGuard;
  readonly state: { clocks: Float64Array };
  private readonly neighbourhoods: Neighbourhood[];
  private readonly workspace = new Workspace();
  /** Where the matrix stands: its rows' starts, its terms' senders, and their weights. Then come the fields. */
  private readonly matrix: [number, number, number];
  private readonly fieldsAt: number;
  private readonly layouts: MessageLayout[] = [];
  private layout!: MessageLayout;
  private readonly clocks: Float64Array;
  private readonly sentAt: Float64Array;
  /** It is empty where no agent has a pace. */
  private readonly paces: Pace[];
  /** Each direction of an edge has its ends, and its laws unless it is instant. They are listed by sender. */
  private readonly senders: Int32Array;
  private readonly receivers: Int32Array;
  private readonly links: (Link | undefined)[];
  private readonly timed: boolean;
  private exchanges = 0;

  constructor(private readonly options: DeliveryOptions) {
    const { members, conditions, settings } = options;
    const neighbourhoods = (this.neighbourhoods = members.map((it) => it.neighbourhood));
    this.guard = new MissingReadGuard(neighbourhoods[0], false, false);
    this.clocks = new Float64Array(members.length);
    this.sentAt = this.clocks.slice();
    this.state = { clocks: this.clocks };
    this.senders = Int32Array.from(
      neighbourhoods.flatMap((own) => own.neighbours.map(() => own.index)),
    );
    this.receivers = Int32Array.from(
      neighbourhoods.flatMap((own) => own.neighbours.map((it) => it.index)),
    );
    this.links = conditions
      .flatMap(({ links }) => links)
      .map((own, i) =>
        isInstant(own)
          ? undefined
          : new Link(own, settings.seed, this.senders[i], this.receivers[i]),
      );
    this.paces = conditions.some(isPaced)
      ? conditions.map(({ pace }, k) => new Pace(pace, settings.seed, k))
      : [];
    this.timed = this.paces.length > 0 || this.links.some(Boolean);

    // The terms stand in agent order, as each agent sums them.
    const rows = neighbourhoods.map((own) =>
      [own, ...own.neighbours].sort((a, b) => a.index - b.index),
    );
    const terms = rows.flat();
    const { workspace } = this;
    const sendersAt = rows.length + 1;
    const weightsAt = sendersAt + terms.length;
    this.matrix = [0, sendersAt, weightsAt];
    this.fieldsAt = weightsAt + terms.length;
    workspace.reserve(this.fieldsAt).numbers.set(
      terms.map(({ weight }) => weight),
      weightsAt,
    );
    workspace.integersAt(sendersAt).set(terms.map(({ index }) => index));
    const starts = workspace.integersAt(0);
    rows.forEach(({ length }, k) => (starts[k + 1] = starts[k] + length));
  }

  /** The block never waits for its driver, whose clock therefore stands still. */
  compute(_iteration: number, batches: number, now: number): number {
    const { clocks, paces } = this;
    for (let k = 0; k < paces.length; k++) clocks[k] = paces[k].after(clocks[k], batches);
    return now;
  }

  post(exchange: number, fields: Fields): void {
    const { workspace, fieldsAt } = this;
    const rows = this.clocks.length * this.options.trials.count;
    if (!fields.every((field) => field instanceof Float64Array)) refuse();
    const { starts, length } =
      (this.layout =
      this.layouts[exchange] ??=
        layoutOf(exchange, fields, rows, 0));
    workspace.reserve(fieldsAt + length);
    (fields as Float64Array[]).forEach((field, f) => {
      if (field.length !== starts[f + 1] - starts[f]) throw new Error(OTHER_SIZES);
      workspace.numbers.set(field, fieldsAt + starts[f]);
    });
  }

  send(): void {
    const { counters, clocks, sentAt, senders, receivers, links } = this;
    const { trials, settings } = this.options;
    const payload = (8 * this.layout.length) / (clocks.length * trials.count);
    const bytes = wireBytes(payload);
    counters[COUNTER.messages] += links.length;
    counters[COUNTER.bytes] += links.length * bytes;
    counters[COUNTER.wireBytes] += links.length * wireBytes(payload * settings.trials);
    this.exchanges++;
    if (!this.timed) return;
    sentAt.set(clocks);
    for (let i = 0; i < links.length; i++) {
      const link = links[i];
      const now = sentAt[senders[i]];
      const arrival = link ? link.openAt(link.due(now, bytes)) : now;
      if (arrival < Infinity) link?.passed(arrival - now);
      if (arrival > clocks[receivers[i]]) clocks[receivers[i]] = arrival;
    }
  }

  isReady(): boolean {
    return true;
  }

  open(): Received {
    return this;
  }

  mix(out: Float64Array, field = 0): void {
    const { workspace, fieldsAt, layout } = this;
    const agents = this.clocks.length;
    const at = fieldsAt + layout.length;
    checkCombinable(layout, field, out);
    workspace.reserve(at + out.length);
    workspace.mix(at, fieldsAt + layout.starts[field], this.matrix, [agents, out.length / agents]);
    out.set(workspace.numbers.subarray(at, at + out.length));
  }

  /** Symmetric weights serve for both. */
  push(out: Float64Array, field = 0): void {
    this.mix(out, field);
  }

  readonly has = refuse;
  readonly weight = refuse;
  readonly from = refuse;
  readonly age = refuse;

  secondsAt(): number {
    return this.clocks.reduce((latest, ms) => Math.max(latest, ms)) / 1000;
  }

  totals(): LinkTotals[][] {
    const instant = { messages: this.exchanges, lost: 0, askedMs: 0, heldMs: 0 };
    let i = 0;
    return this.neighbourhoods.map(({ neighbours }) =>
      neighbours.map(() => this.links[i++]?.counts ?? instant),
    );
  }
}
