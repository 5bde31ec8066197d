// The shipped example, on the files of Debian's dataset-fashion-mnist.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { run, simulate } from '../../dist/index.js';
import { bitsOf, named } from '../support/experiments.js';
import { root } from '../support/processes.js';

const folder = process.env.PEERGRAD_FASHION_MNIST ?? '/usr/share/datasets/fashion-mnist';
const example = parse(readFileSync(`${root}/examples/fashion-mnist/mlp.yaml`, 'utf8'));
const variant = (name, data) => ({
  ...{ ...example, evaluate: { points: 2 }, algorithms: named([name], 0.05) },
  warmUp: 'never',
  data: { ...example.data, ...data },
});
const accuracyOf = ({ runs }) => runs[0].curves.testAccuracy.mean.at(-1);
const timeout = 900_000;

describe('with standardized pixels, it comes within 0.015 of a NumPy trial', () => {
  test.each([
    ['diffusion', 'round-robin', 0.872],
    ['diffusion', { dirichlet: 0.1 }, 0.845],
    ['exact-diffusion', { dirichlet: 0.1 }, 0.869],
  ])('%s on %j', { timeout }, async (name, split, wanted) => {
    const accuracy = accuracyOf(
      await simulate(variant(name, { split, standardize: true }), { folder }),
    );
    expect(Math.abs(accuracy - wanted)).toBeLessThan(0.015);
  });
});

// NumPy's figures are for the same counts of each agent's classes. docs/models.md has the method.
describe('as it is shipped, with pixels in [0, 1]', () => {
  test('agents that learn alone come within 0.015 of NumPy', { timeout }, async () => {
    const accuracy = accuracyOf(await simulate(variant('non-cooperative'), { folder }));
    expect(Math.abs(accuracy - 0.423)).toBeLessThan(0.015);
  });

  test('so does Exact diffusion, and real nodes give the same bits', { timeout }, async () => {
    const experiment = variant('exact-diffusion');
    const result = await run(experiment, { folder });
    expect(Math.abs(accuracyOf(result) - 0.841)).toBeLessThan(0.015);
    expect(
      JSON.stringify(bitsOf(result)) ===
        JSON.stringify(bitsOf(await simulate(experiment, { folder }))),
    ).toBe(true);
  });
});
