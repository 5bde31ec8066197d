// What compression saves in time on narrow links, and what it costs in computing.
import { join } from 'node:path';
import { Bits } from '../dist/core/compression/bits.js';
import { builtInCompressors } from '../dist/core/compression/index.js';
import { Random } from '../dist/core/random.js';
import { run } from '../dist/index.js';
import { alternate, figure, say, seconds } from './measure.js';

const BANDWIDTH_MBPS = 0.5;

/** Logistic regression on a1a, from the folder that the tests on real data use. */
async function toTarget() {
  const folder = process.env.PEERGRAD_REAL_DATA;
  if (!folder) return say('time to −60 dB on a1a', 'left out: set PEERGRAD_REAL_DATA');
  const secondsWith = (compress) => async () => {
    const { runs } = await run({
      ...{ iterations: 1600, batch: 'full', topology: { kind: 'ring', agents: 9 } },
      cost: { kind: 'logistic', l2: 0.01 },
      data: {
        kind: 'file',
        path: join(folder, 'tables/a1a'),
        standardize: false,
        intercept: false,
      },
      algorithms: [{ name: 'aug-dgm', stepSize: 0.5, compress }],
      ...{ target: { curve: 'msd', below: 1e-6 }, evaluate: { points: 0 } },
      network: { bandwidthMbps: BANDWIDTH_MBPS },
    });
    return runs[0].reached.seconds;
  };
  const time = await alternate({
    doubles: secondsWith(null),
    sign: secondsWith({ kind: 'sign', consensusStep: 0.2 }),
    quantize: secondsWith({ kind: 'quantize', bits: 4 }),
  });
  for (const kind of ['sign', 'quantize'])
    say(
      `seconds to −60 dB at ${BANDWIDTH_MBPS} Mbps, ${kind}`,
      `${time.of(kind)} against ${time.of('doubles')}`,
      `${time.ratio('doubles', kind)} times sooner`,
    );
}

async function linearTime() {
  const [bits, random] = [new Bits(), new Random(['bench'])];
  const values = { fraction: 0.1, bits: 4 };
  for (const compressor of builtInCompressors) {
    const nanosecondsAt = (size) => async () => {
      const [v, out] = [new Float64Array(size).map(() => random.normal()), new Float64Array(size)];
      const count = compressor.bits(size, values);
      const bytes = new Uint8Array(Math.ceil(count / 8));
      const time = await seconds(() => {
        for (let done = 0; done < 5e6; done += size) {
          compressor.encode(v, bits.over(bytes.fill(0), 0, count), values, new Random([done]));
          compressor.decode(out, bits.over(bytes, 0, count), values, new Random([done]));
        }
      });
      return (1e9 * time) / 5e6;
    };
    const sizes = [10_000, 100_000, 1_000_000];
    const time = await alternate(Object.fromEntries(sizes.map((it) => [it, nanosecondsAt(it)])));
    say(
      `ns a number to pack and unpack, ${compressor.name}`,
      ...sizes.map((it) => `${time.of(it)} at ${figure(it)}`),
    );
  }
}

export async function compression() {
  await linearTime();
  await toTarget();
}
