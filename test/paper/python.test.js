import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Cluster } from '../support/cluster.js';
import { decibels } from '../support/experiments.js';
import { cleanUp, launch, root, scratch } from '../support/processes.js';

afterAll(cleanUp);

test("the Python example submits over REST, and draws the CSV's means over seeds", async () => {
  const cluster = await Cluster.start(4);
  const figure = join(scratch(), 'msd.pdf');
  const script = join(root, 'examples/python/compare.py');
  const env = {
    ...process.env,
    PEERGRAD_TOKEN: cluster.token,
    NO_PROXY: '127.0.0.1',
    MPLCONFIGDIR: scratch(),
  };
  const { status, stdout, stderr } = await launch(
    process.env.PYTHON ?? '/usr/bin/python3',
    [script, cluster.url, figure],
    { env },
  ).ended;
  expect(status, stderr).toBe(0);
  const [{ id }] = await cluster.get('/api/experiments');
  const runs = (await cluster.result(id)).runs.filter(({ label }) => label === 'dgd');
  const level = decibels(runs.reduce((sum, { msd }) => sum + msd.at(-1), 0) / 3);
  expect(Number(/^dgd +(\S+)/m.exec(stdout)[1])).toBeCloseTo(level, 4);
  expect(execFileSync('pdftotext', [figure, '-'], { encoding: 'utf8' })).toContain(
    'exact-diffusion',
  );
  await cluster.stop();
});
