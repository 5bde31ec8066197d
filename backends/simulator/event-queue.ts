/** Something that has at most one event ahead of it. */
export interface Timed {
  atMs: number;
  /** Events of one instant come in this order, and then in that of `id`. */
  rank: number;
  readonly id: number;
  /** Its place in the queue, or −1. */
  place: number;
}

const precedes = (a: Timed, b: Timed) =>
  a.atMs !== b.atMs ? a.atMs < b.atMs : a.rank !== b.rank ? a.rank < b.rank : a.id < b.id;

/** A binary heap in which an entry's time can be changed. */
export class EventQueue<T extends Timed> {
  private readonly heap: T[] = [];

  get first(): T | undefined {
    return this.heap.length > 0 ? this.heap[0] : undefined;
  }

  /** At Infinity, the entry leaves the queue. */
  set(entry: T, atMs: number, rank: number): void {
    const { heap } = this;
    const { place } = entry;
    if (atMs === entry.atMs && (rank === entry.rank || place < 0)) return;
    entry.atMs = atMs;
    entry.rank = rank;
    if (atMs < Infinity) return this.settle(entry, place < 0 ? heap.push(entry) - 1 : place);
    entry.place = -1;
    const last = heap.pop()!;
    if (last !== entry) this.settle(last, place);
  }

  private put(entry: T, place: number): void {
    this.heap[place] = entry;
    entry.place = place;
  }

  /** Moves an entry up or down from a free place to where it belongs. */
  private settle(entry: T, from: number): void {
    const { heap } = this;
    let place = from;
    while (place > 0 && precedes(entry, heap[(place - 1) >> 1])) {
      this.put(heap[(place - 1) >> 1], place);
      place = (place - 1) >> 1;
    }
    for (let child = 2 * place + 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], entry)) break;
      this.put(heap[child], place);
      place = child;
    }
    this.put(entry, place);
  }
}
