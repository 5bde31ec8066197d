import type { MessageBuffer } from '../delivery/buffer.js';
import type { Output } from './protocol.js';

/** What an agent has for its driver. A message's buffer is held until the driver has taken all there is. */
export class OutputQueue {
  /** It keeps its length, since an array that shrinks and grows in every round is allocated each time. */
  private readonly outputs: (Output | undefined)[] = [];
  private count = 0;
  private taken = 0;

  push(output: Output): void {
    this.outputs[this.count++] = output;
  }

  take(): Output | undefined {
    const { outputs } = this;
    if (this.taken < this.count) return outputs[this.taken++];
    for (let i = 0; i < this.count; i++) {
      const output = outputs[i]!;
      if (output.kind === 'message') (output.packet as MessageBuffer).release();
      outputs[i] = undefined;
    }
    this.count = 0;
    this.taken = 0;
    return undefined;
  }
}
