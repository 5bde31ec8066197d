/** Virtual time. Tasks of one instant run in the order in which they were set. */
export class Clock {
  now = 0;
  /** The next is last. */
  #tasks = [];

  at(time, task) {
    const atMs = Math.max(time, this.now);
    const place = this.#tasks.findLastIndex((it) => it.atMs > atMs) + 1;
    this.#tasks.splice(place, 0, { atMs, task });
  }

  after(ms, task) {
    this.at(this.now + ms, task);
  }

  /** Gives a way to set tasks that keep their order, however long each waits. */
  ordered() {
    let last = 0;
    return (ms, task) => this.at((last = Math.max(last, this.now + ms)), task);
  }

  /** False if nothing is left to happen. */
  step() {
    const next = this.#tasks.pop();
    if (!next) return false;
    this.now = next.atMs;
    next.task();
    return true;
  }
}
