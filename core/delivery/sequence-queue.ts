import type { MessageBuffer } from './buffer.js';

/** Sequence numbers in rising order, each with the message that it holds, if any. It is a ring that grows. */
export class SequenceQueue {
  size = 0;
  private first = 0;
  private sequences = [0, 0, 0, 0];
  private messages: (MessageBuffer | undefined)[] = this.sequences.map(() => undefined);

  private slot(place: number): number {
    return (this.first + place) & (this.sequences.length - 1);
  }

  get(sequence: number): MessageBuffer | undefined {
    for (let low = 0, high = this.size; low < high;) {
      const middle = (low + high) >> 1;
      const slot = this.slot(middle);
      if (this.sequences[slot] === sequence) return this.messages[slot];
      if (this.sequences[slot] < sequence) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  /** It releases the message once that is removed. */
  add(sequence: number, message?: MessageBuffer): void {
    if (this.size === this.sequences.length) this.grow();
    const { sequences, messages } = this;
    let place = this.size++;
    for (; place > 0 && sequences[this.slot(place - 1)] > sequence; place--) {
      sequences[this.slot(place)] = sequences[this.slot(place - 1)];
      messages[this.slot(place)] = messages[this.slot(place - 1)];
    }
    sequences[this.slot(place)] = sequence;
    messages[this.slot(place)] = message;
  }

  private grow(): void {
    const slots = [...this.sequences, ...this.sequences].map((_, place) => this.slot(place));
    this.messages = slots.map((slot) => this.messages[slot]);
    this.sequences = slots.map((slot) => this.sequences[slot]);
    this.first = 0;
  }

  /** Gives how many there were. */
  removeBefore(sequence: number): number {
    const { size } = this;
    for (; this.size > 0 && this.sequences[this.first] < sequence; this.size--) {
      this.messages[this.first]?.release();
      this.first = this.slot(1);
    }
    return size - this.size;
  }

  all(): MessageBuffer[] {
    return Array.from(
      { length: this.size },
      (_, place) => this.messages[this.slot(place)] ?? [],
    ).flat();
  }
}
