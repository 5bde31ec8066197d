// No command costs its user a result, or a file of their own.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { named, small } from '../support/experiments.js';
import { cleanUp, eventually, peergrad, scratch, start, written } from '../support/processes.js';

afterAll(cleanUp);

const text = (folder, name) => readFileSync(join(folder, name), 'utf8');
const resultIn = (folder) => JSON.parse(text(folder, 'result.json'));
const statuses = (folder) => resultIn(folder).runs.map(({ status }) => status);
const simulated = (experiment, ...more) =>
  peergrad(['run', written('it.json', experiment), '--simulate', ...more]);
const topology = { kind: 'path', agents: 2 };

/** Diffusion, with a statement of its own before each iteration. */
const plugin = (statement) => [
  '--plugin',
  written(
    'mine.js',
    `import fs from 'node:fs';
    export default { algorithms: [{ name: 'mine', description: '', exchanges: 1, init: () => ({}), *iterate(agent) {
      ${statement};
      agent.descend();
      (yield [agent.w]).mix(agent.w);
    } }] };`,
  ),
];

describe('folders', () => {
  test('commands that start together each get their own', async () => {
    const [cwd, file] = [scratch(), written('it.json', small())];
    const seeds = [1, 2, 3, 4];
    await Promise.all(
      seeds.map((seed) => peergrad(['run', file, '--simulate', '--set', `seed=${seed}`], { cwd })),
    );
    const results = join(cwd, 'results');
    expect(
      readdirSync(results)
        .map((it) => resultIn(join(results, it)).experiment.seed)
        .sort(),
    ).toEqual(seeds);
    await peergrad(['run', file, '--simulate', '--set', 'seed=none'], { cwd });
    expect(readdirSync(results)).toHaveLength(4);
  });

  test('of commands that end together, one replaces the earlier result and none is lost', async () => {
    const [out, gate, seeds] = [scratch(), scratch(), [1, 2, 3]];
    await simulated(small(), '--out', out);
    const together = plugin(`
      fs.writeFileSync(${JSON.stringify(gate)} + '/' + process.pid, '');
      for (const end = Date.now() + 20000; fs.readdirSync(${JSON.stringify(gate)}).length < 3 && Date.now() < end; );`);
    const algorithms = named(['mine'], 0.05);
    const ends = await Promise.all(
      seeds.map((seed) =>
        simulated(small({ seed, topology, iterations: 2, algorithms }), '--out', out, ...together),
      ),
    );
    const folders = ends.map(({ stdout }) => /Report: (.*).report.html/.exec(stdout)[1]);
    expect(folders.map((it) => resultIn(it).experiment.seed)).toEqual(seeds);
    expect(folders.filter((it) => it === out)).toHaveLength(1);
  });

  test('a result that does not fit on the disk leaves the earlier one and its record alone', async () => {
    const out = scratch();
    await simulated(small(), '--out', out);
    const contents = () => readdirSync(out).map((name) => [name, text(out, name)]);
    const before = contents();
    const through = ['bash', '-c', 'trap "" XFSZ; ulimit -f 4; exec "$@"', 'bash'];
    const file = written('it.json', small({ seed: 2 }));
    const { status, stderr } = await peergrad(['run', file, '--simulate', '--out', out], {
      through,
    });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot write .*result.json/)]);
    expect(contents()).toEqual(before);
  });

  test('a result whose folder is gone by the end is kept in a temporary one', async () => {
    const [out, TMPDIR] = [join(scratch(), 'out'), scratch()];
    const blocking = plugin(`fs.writeFileSync(${JSON.stringify(out)}, 'a file')`);
    const file = written('it.json', small({ algorithms: named(['mine'], 0.05) }));
    const { status, stderr } = await peergrad(
      ['run', file, '--simulate', '--out', out, ...blocking],
      { env: { TMPDIR } },
    );
    const [, rescued] = /The result is in (\S+) instead/.exec(stderr);
    expect([status, dirname(rescued), statuses(rescued)]).toEqual([1, TMPDIR, ['completed']]);
    expect((await peergrad(['report', rescued])).status).toBe(0);
  });

  test('a plugin that is saved during a simulation still runs as it was read', async () => {
    const [option, path] = plugin("fs.appendFileSync(import.meta.filename, ' ')");
    const experiment = small({
      topology,
      iterations: 2,
      algorithms: named(['mine'], 0.05),
      sweep: { trials: [1, 2] },
    });
    expect((await simulated(experiment, option, path, '--threads', 2)).status).toBe(0);
  });

  test("a new result replaces peergrad's files, and none of the user's", async () => {
    const out = scratch();
    const rows = written('rows.csv', 'a,y\n.1,2\n.5,3\n.2,9\n.8,1\n');
    await simulated(small({ network: { delay: { kind: 'constant', ms: 1 } } }), '--out', out);
    expect(readdirSync(out)).toContain('delays.svg');
    for (const name of ['model.csv', 'graph.svg']) written(name, 'mine', out);
    for (const fields of [{}, { topology, data: { kind: 'file', path: rows } }, { seed: 2 }]) {
      const { status, stderr } = await simulated(small(fields), '--out', out);
      expect([status, text(out, 'model.csv'), text(out, 'graph.svg')]).toEqual([0, 'mine', 'mine']);
      expect(stderr).toMatch(/graph.svg is not as peergrad wrote it.*graph.peergrad.svg/);
      expect(existsSync(join(out, 'model.peergrad.csv'))).toBe('data' in fields);
    }
    expect(readdirSync(out)).not.toContain('delays.svg');
    expect(resultIn(out).experiment.seed).toBe(2);
  });

  test("two files that only have a result's names are no earlier result", async () => {
    const out = scratch();
    for (const name of ['result.json', 'replay.json']) written(name, '{}', out);
    expect((await simulated(small(), '--out', out)).status).toBe(2);
    expect(text(out, 'result.json')).toBe('{}');
  });

  test('a run that fails is kept beside a good result, and a good one takes its place', async () => {
    const out = scratch();
    const experiment = small({ algorithms: named(['dgd', 'mine'], 0.05) });
    await simulated(small(), '--out', out);
    const before = readdirSync(out).map((name) => [name, text(out, name)]);
    const { status, stdout } = await simulated(
      experiment,
      '--out',
      out,
      ...plugin("throw new Error('oops')"),
    );
    expect(status).toBe(1);
    for (const [name, contents] of before) expect(text(out, name)).toBe(contents);
    const aside = /Report: (.*).report.html/.exec(stdout)[1];
    expect(statuses(aside)).toEqual(['completed', 'failed']);
    rmSync(aside, { recursive: true });
    await simulated(experiment, '--out', out, ...plugin(''));
    expect(statuses(out)).toEqual(['completed', 'completed']);
    expect(readdirSync(out)).toEqual(before.map(([name]) => name));
  });
});

describe.each([
  ['on nodes', []],
  ['simulated', ['--simulate']],
])('%s', (_, engine) => {
  /** Its second run stays within iteration 5 until it is let go. */
  async function held() {
    const [folder, out] = [scratch(), scratch()];
    const [inside, free] = ['inside', 'free'].map((name) => JSON.stringify(join(folder, name)));
    const hold = `if (agent.iteration === 5) for (fs.writeFileSync(${inside}, ''); !fs.existsSync(${free}););`;
    const file = written(
      'it.json',
      small({ topology, iterations: 8, algorithms: named(['dgd', 'mine'], 0.05) }),
    );
    const command = start(['run', file, ...engine, '--out', out, ...plugin(hold)], {
      detached: true,
    });
    await eventually(() => existsSync(join(folder, 'inside')));
    const signalAll = (signal) => process.kill(-command.child.pid, signal);
    return { command, out, signalAll, letGo: () => written('free', '', folder) };
  }

  test('a kill costs only the run under way, and leaves no process, not even one in an endless loop', async () => {
    const { command, out } = await held();
    // The command's output stays open for as long as any of its nodes lives.
    await command.stop('SIGKILL');
    expect(statuses(out)).toEqual(['completed', 'cancelled']);
    expect(resultIn(out).runs[0].msd).toHaveLength(9);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('%s to the process group ends a long iteration', async (signal, status) => {
    const { command, out, signalAll } = await held();
    signalAll(signal);
    expect((await command.ended).status).toBe(status);
    expect(statuses(out)).toEqual(['completed', 'cancelled']);
    expect(readdirSync(out)).toContain('report.html');
  });

  test('with no terminal it goes on through SIGHUP, and through the loss of its output', async () => {
    const { command, out, signalAll, letGo } = await held();
    for (const stream of [command.child.stdout, command.child.stderr]) stream.destroy();
    signalAll('SIGHUP');
    letGo();
    expect((await command.ended).status).toBe(0);
    expect(statuses(out)).toEqual(['completed', 'completed']);
  });
});

test('Ctrl-C ends a long iteration of a built-in algorithm, and what was stored before it replays', async () => {
  const out = scratch();
  const data = { kind: 'linear-model', dimension: 50 };
  const experiment = small({ iterations: 9, trials: 4, data, sweep: { batch: [1, 100_000] } });
  const command = start([
    'run',
    written('it.json', experiment),
    '--simulate',
    '--threads',
    1,
    '--out',
    out,
  ]);
  await eventually(() => statuses(out));
  expect((await command.stop('SIGINT')).status).toBe(130);
  expect(statuses(out)).toEqual(['completed', 'cancelled']);
  expect(await peergrad(['replay', out, '--out', scratch()])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('The replay of 1 of 2 runs equals'),
  });
});
