import { expect, test } from 'vitest';
import { LinkWatch } from '../../dist/backends/cluster/link-watch.js';

const run = {
  linked: true,
  plan: { experiment: { topology: {} }, graph: { edges: [[0, 1]], neighbours: [[1], [0]] } },
  neighbourhoods: [{ name: 'a' }, { name: 'b' }],
  conditions: { askedMs: () => 0, isCut: () => false },
};

test.each([60_000, -60_000])(
  "a link's delay outlasts a restart that moves a clock by %i ms",
  (shift) => {
    const watch = new LinkWatch(run);
    /** Each frame took `ms`, and the receiver's clock is `ahead` of the sender's. */
    const report = (k, socketId, frames, ms, ahead) =>
      watch.update(k, [
        {
          socketId,
          frames,
          transitMs: frames * (ms + ahead),
          messages: frames,
          askedMs: 0,
          heldMs: 0,
        },
      ]);
    const measured = () => [watch.counts()[0][0].transitMs, watch.live(0)[0].measuredMs];

    report(0, 'first', 100, 2, 500);
    report(1, 'first', 100, 2, -500);
    expect(measured()).toEqual([2, 2]);
    report(0, 'second', 320, 6, shift);
    expect(measured()).toEqual([2, null]);
    report(1, 'second', 280, 6, -shift);
    expect(measured()).toEqual([5, 6]);
  },
);
