// Nodes that are given no --state-dir.
import { readdirSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, eventually, scratch, start, written } from '../support/processes.js';

afterEach(cleanUp);

const startNode = ({ url, token }, name, XDG_STATE_HOME) =>
  start(['node', '--orchestrator', url, '--name', name, '--token', token], {
    cwd: scratch(),
    env: { XDG_STATE_HOME },
  });

test("a killed node finds its checkpoints from any folder, and another orchestrator's namesake leaves them alone", async () => {
  const home = scratch();
  const [ours, theirs] = await Promise.all([Cluster.start(0), Cluster.start(0)]);
  const nodes = ['0', '1'].map((name) => startNode(ours, name, home));
  startNode(theirs, '0', home);
  const experiment = small({
    topology: { kind: 'path', agents: 2 },
    iterations: 500,
    network: { computeMs: 30 },
  });
  const id = await ours.submit(experiment);
  await ours.holdAt(id, 0.06);
  const saved = () =>
    readdirSync(home, { recursive: true }).filter((it) => /checkpoints.*\.checkpoint$/.test(it));
  await eventually(() => saved().length >= 2);
  await nodes[0].stop();
  await theirs.run(small({ topology: { kind: 'path', agents: 1 } }));
  startNode(ours, '0', home);
  const result = await ours.finish(id);
  const kinds = result.runs[0].events.map(({ kind }) => kind);
  expect(kinds).toContain('rollback');
  expect(kinds).not.toContain('start-over');
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
});

test('a node with no home folder serves, and says what it lacks', async () => {
  const cluster = await Cluster.start(0);
  const node = startNode(cluster, '0', written('not-a-folder', ''));
  await cluster.registered(1);
  expect(node.stderr).toContain('give --state-dir');
});
