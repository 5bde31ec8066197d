// Follows the docs as a reader would, in a copy of the examples.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { simulate, validate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { cleanUp, launch, main, root, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`),
].filter((it) => it.endsWith('.md'));
const textOf = (page) => readFileSync(join(root, page), 'utf8');
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, it]) => it,
  );

/** Only the README's runs warm up, since no time is checked here. */
function scriptOf(page, block) {
  const cold = block.replace(/npx peergrad run \S+/g, '$& --set warmUp=never');
  return (page === 'README.md' ? block : cold).replaceAll(
    'npx peergrad',
    `"${process.execPath}" "${main}"`,
  );
}

test.concurrent.each(pages.filter((page) => blocksOf(page, 'sh').length > 0))(
  'the commands in %s work',
  { timeout: 600_000 },
  async (page) => {
    const cwd = scratch();
    cpSync(join(root, 'examples'), join(cwd, 'examples'), { recursive: true });
    for (const block of blocksOf(page, 'sh')) {
      const script = scriptOf(page, block);
      const { status, stderr } = await launch('sh', ['-ec', script], { cwd }).ended;
      expect(status, `${block}\n${stderr}`).toBe(0);
    }
  },
);

test('the experiment, the plugin and the program that the docs spell out work', async () => {
  expect((await validate(parse(blocksOf('docs/experiment.md', 'yaml')[0]))).runs).toHaveLength(2);

  const plugins = [written('momentum.js', blocksOf('docs/own-algorithm.md', 'js')[0])];
  const algorithms = [{ name: 'momentum', stepSize: 0.01, beta: 0.9 }];
  const [{ msd }] = (await simulate(small({ algorithms, batch: 'full' }), { plugins })).runs;
  expect(msd.at(-1)).toBeLessThan(msd[0] / 10);

  const cwd = scratch();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules/peergrad'));
  const program = written('program.mjs', blocksOf('docs/commands.md', 'js')[0], cwd);
  expect((await launch(process.execPath, [program]).ended).stdout).toMatch(/^true\n0\.\d+\n$/);
});

test('the transform that the docs spell out bounds every step', async () => {
  const code = blocksOf('docs/own-algorithm.md', 'js').find((it) => it.includes('defineTransform'));
  const transforms = [{ name: 'clip', bound: 1e-6 }];
  const algorithms = [{ name: 'non-cooperative', stepSize: 0.5, transforms }];
  const experiment = small({ algorithms, batch: 'full', iterations: 10 });
  const [run] = (await simulate(experiment, { plugins: [written('clip.js', code)] })).runs;
  for (const x of run.finalIterates.flat()) expect(Math.abs(x)).toBeCloseTo(5e-6, 12);
});

test.each(pages)('the links in %s lead somewhere', (page) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, '')
      .replaceAll(' ', '-');
  const broken = [...textOf(page).matchAll(/\]\(([^)#:\s]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(root, target))) return true;
      return (
        anchor &&
        ![...textOf(target).matchAll(/^#+ (.*)/gm)].some(
          ([, heading]) => anchorOf(heading) === anchor,
        )
      );
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
