import type { RunSettings, Trials } from '../agent/settings.js';
import { extended } from '../extended.js';
import { COUNTER } from '../measurement/measurement.js';
import { wireBytes } from '../network/framing.js';
import type { Fields, Recipients } from '../plugin.js';
import { copy } from '../vector.js';
import type { ActiveArcs } from './active-arcs.js';
import { MessageBuffer } from './buffer.js';
import type { Codec } from './codec.js';
import { layoutOf, OTHER_SIZES, type MessageLayout } from './layout.js';
import type { RunningSums } from './running-sums.js';
import type { Answer, MessageSource } from './sources.js';

/** What the two halves of an agent's exchanges share. */
export interface ExchangeParts {
  settings: RunSettings;
  trials: Trials;
  transport: {
    readonly ends: Answer[];
    /** Buffers that nobody holds. */
    readonly free: MessageBuffer[];
    /** `bytes` are one trial's on the wire, and 0 for a message that says that there is none. */
    send(end: Answer, message: MessageBuffer, bytes: number, now: number): void;
  };
  sources: MessageSource[];
  counters: Float64Array;
  /** The numbers of the agent's own trials. This very list stands for a message that has them all. */
  allTrials: number[];
  /** The row of a link's answer that one of those trials has. */
  rowOf(trial: number): number;
  /** Whether the algorithm chooses its recipients. */
  selective: boolean;
  /** Whether a sender knows which of its messages are used, as it does in lock-step with no timeout. */
  knowsArrivals: boolean;
  arcs?: ActiveArcs;
  codec?: Codec;
  sums?: RunningSums;
}

export interface SizedLayout extends MessageLayout {
  /** Whether each neighbour has fields of its own. */
  apart: boolean;
  /** These are the bytes on the wire of one trial, which are 0 for a mere measurement, and of all the run's. */
  trialBytes: number;
  allBytes: number;
}

const ones = (mask: number[]) => mask.reduce((sum, one) => sum + one, 0);

/** Makes of an algorithm's fields one message for each neighbour, with the trials that have its link. */
export class Outbox {
  readonly layouts: SizedLayout[] = [];
  /** Whether every trial sent to every neighbour in the last exchange. */
  reachedAll = true;
  /** This many rows sent to each neighbour in the last exchange. */
  readonly sentRows: number[];
  /** What the algorithm yielded last: one for all neighbours, or one for each. */
  private readonly yielded: (MessageBuffer | undefined)[] = [undefined];
  /** These wait to be sent, one to each neighbour. */
  private readonly posted: (MessageBuffer | undefined)[];
  private layout!: SizedLayout;

  constructor(private readonly parts: ExchangeParts) {
    this.posted = parts.transport.ends.map(() => undefined);
    this.sentRows = parts.transport.ends.map(() => 0);
  }

  /** All the fields that the algorithm had for the j-th neighbour. */
  yieldedFor(j: number): Float64Array {
    return this.bufferFor(j).numbers;
  }

  private bufferFor(j: number): MessageBuffer {
    return this.yielded[this.layout.apart ? j : 0]!;
  }

  /** Whether the j-th neighbour uses a trial's last message, as far as the sender can know. */
  reaches(j: number, trial: number): boolean {
    const { transport, arcs, rowOf } = this.parts;
    return transport.ends[j].sends[rowOf(trial)] === 1 && (arcs?.delivers(j, rowOf(trial)) ?? true);
  }

  private payloadBytes(layout: MessageLayout, trials: number): number {
    const { codec, trials: own } = this.parts;
    return codec ? codec.byteLength(layout, trials) : (8 * trials * layout.length) / own.count;
  }

  private copyOf(
    fields: Fields,
    { starts, shared, length }: MessageLayout,
    sequence: number,
    j: number,
  ) {
    const { free, ends } = this.parts.transport;
    const buffer = MessageBuffer.take(free, sequence, 8 * length);
    for (let f = 0; f < shared.length; f++) {
      if (!shared[f] && ends.length === 0) continue;
      const field = (shared[f] ? fields[f] : fields[f][j]) as Float64Array | undefined;
      if (field?.length !== starts[f + 1] - starts[f]) throw new Error(OTHER_SIZES);
      // For a short vector, the call to `set` costs more than the copy.
      if (field.length < 16) copy(buffer.numbers, starts[f], field, 0, field.length);
      else buffer.numbers.set(field, starts[f]);
    }
    return buffer;
  }

  /** Sets the rows for which the neighbour expects a message, and gives how many they are. */
  private address(end: Answer, round: number, exchange: number): number {
    const { sends } = end;
    for (let row = 0; row < sends.length; row++) sends[row] = 1;
    for (const source of this.parts.sources) source.limitSending?.(end, round, exchange);
    return sends.length === 1 ? sends[0] : ones(sends);
  }

  private layoutOf(exchange: number, fields: Fields): SizedLayout {
    const { settings, trials, transport, codec } = this.parts;
    const layout = layoutOf(exchange, fields, trials.count, transport.ends.length);
    const apart = layout.shared.includes(false);
    if (codec && apart)
      throw new Error('compress needs fields that are one vector for all neighbours');
    const trialBytes = settings.measuresOnly ? 0 : wireBytes(this.payloadBytes(layout, 1));
    return extended(layout, {
      apart,
      trialBytes,
      allBytes: wireBytes(this.payloadBytes(layout, settings.trials)),
    });
  }

  post(round: number, exchange: number, fields: Fields, to?: Recipients): MessageLayout {
    const { settings, transport, codec, allTrials } = this.parts;
    const { ends, free } = transport;
    const sequence = round * settings.exchanges + exchange;
    const layout = (this.layout = this.layouts[exchange] ??= this.layoutOf(exchange, fields));
    const copies = layout.apart ? Math.max(1, ends.length) : 1;
    for (let j = 0; j < copies; j++) {
      this.yielded[j]?.release();
      this.yielded[j] = this.copyOf(fields, layout, sequence, j);
    }
    const common = codec && !codec.perArc ? this.encode(0, layout, sequence, allTrials) : undefined;
    this.reachedAll = true;
    for (const end of ends) {
      const { j, sends } = end;
      const expected = this.address(end, round, exchange);
      if (to) sends.forEach((one, row) => (sends[row] = Number(one && Boolean(to(j, row)))));
      const rows = (this.sentRows[j] = to ? ones(sends) : expected);
      this.reachedAll &&= rows === sends.length;
      if (rows > 0) this.posted[j] = common?.hold() ?? this.messageTo(end, layout, sequence, rows);
      else if (expected > 0) this.posted[j] = MessageBuffer.take(free, sequence, 0);
      if (rows < expected) this.posted[j]!.trials = Uint8Array.from(sends);
    }
    common?.release();
    return layout;
  }

  private messageTo({ j, sends }: Answer, layout: MessageLayout, sequence: number, rows: number) {
    const { codec, sums, allTrials, rowOf } = this.parts;
    const whole = rows === sends.length;
    const summed = sums?.of(layout.exchange, layout.widths.length).some(Boolean);
    if (whole && !codec && !summed) return this.bufferFor(j).hold();
    const carried = whole ? allTrials : allTrials.filter((trial) => sends[rowOf(trial)]);
    return codec
      ? this.encode(j, layout, sequence, carried)
      : this.pack(j, layout, sequence, carried);
  }

  private encode(j: number, layout: MessageLayout, sequence: number, carried: number[]) {
    const { codec, transport } = this.parts;
    const buffer = MessageBuffer.take(
      transport.free,
      sequence,
      this.payloadBytes(layout, carried.length),
    );
    const isUsed = (trial: number) => !codec!.perArc || this.reaches(j, trial);
    codec!.encode(buffer.payload, this.yieldedFor(0), { layout, sequence, j, carried, isUsed });
    return buffer;
  }

  private pack(j: number, layout: MessageLayout, sequence: number, carried: number[]) {
    const { transport, sums, arcs } = this.parts;
    const { exchange, starts, widths } = layout;
    const buffer = MessageBuffer.take(
      transport.free,
      sequence,
      this.payloadBytes(layout, carried.length),
    );
    const own = this.yieldedFor(j);
    let at = 0;
    for (let f = 0; f < widths.length; f++) {
      const width = widths[f];
      const sum = sums?.of(exchange, widths.length)[f]?.sent[j];
      const units = sum && arcs ? arcs.unitsPushedTo(j) : 1;
      for (const trial of carried) {
        const from = trial * width;
        if (sum) for (let i = from; i < from + width; i++) sum[i] += units * own[starts[f] + i];
        copy(buffer.numbers, at, sum ?? own, sum ? from : starts[f] + from, width);
        at += width;
      }
    }
    return buffer;
  }

  /** Counts the last exchange. Where trials have links of their own, one trial's traffic is the mean over them. */
  count(sentRows = this.sentRows, sign = 1): void {
    const { layout } = this;
    const { settings, counters, transport } = this.parts;
    let messages = 0;
    for (const { j, sends } of transport.ends) {
      if (sentRows[j] === 0) continue;
      const trials = (sentRows[j] * settings.trials) / sends.length;
      messages += (sign * sentRows[j]) / sends.length;
      counters[COUNTER.wireBytes] +=
        sign *
        (sentRows[j] === sends.length
          ? layout.allBytes
          : wireBytes(this.payloadBytes(layout, trials), this.posted[j]?.trials?.length));
    }
    counters[COUNTER.messages] += messages;
    counters[COUNTER.bytes] += messages * layout.trialBytes;
  }

  send(now: number): void {
    const { transport } = this.parts;
    for (const end of transport.ends) {
      const message = this.posted[end.j];
      if (!message) continue;
      transport.send(end, message, this.sentRows[end.j] > 0 ? this.layout.trialBytes : 0, now);
      message.release();
      this.posted[end.j] = undefined;
    }
  }

  /** Tells the neighbours that expect a message of this exchange that there is none. */
  skip(round: number, exchange: number): void {
    const { transport, settings } = this.parts;
    const nothing = MessageBuffer.take(transport.free, round * settings.exchanges + exchange, 0);
    for (const end of transport.ends)
      if (this.address(end, round, exchange) > 0) transport.send(end, nothing, 0, 0);
    nothing.release();
  }
}
