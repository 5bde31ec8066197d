// The core in a browser's engine, whose own Math rounds otherwise than that of Node.js 20.
import { join } from 'node:path';
import { build } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { digestOf } from '../support/digest.js';
import { launchBrowser } from './browser.js';
import { coreNumbers } from './core-numbers.js';

// What the release gave under Node.js 20.20 on x64, where it called the engine's functions.
const RELEASED = {
  functions: '88296e986082ec4f',
  normals: '1bd8ada587e080bd',
  kernel: 'fecaaa03d0c388b1',
  dirichlet: '26a0b1290528a378',
  cameras: 'bc6810688167f5f6',
  logistic: 'f3a2c3af24df5c29',
  expectedLogistic: '6a05a6e6b9622f32',
  softmax: '9507c5f2a226c939',
  mlp: 'ac953f962378b1b8',
};

const digestsOf = (numbers) =>
  Object.fromEntries(Object.entries(numbers).map(([name, list]) => [name, digestOf(list)]));

test('random numbers and iterates have the released bits, in Node.js and in the browser', async () => {
  const entry = join(import.meta.dirname, 'core-numbers.js');
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'error',
    build: { write: false, lib: { entry, name: 'core', formats: ['iife'] } },
  });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: output[0].code });
  const there = await page.evaluate(async () =>
    JSON.stringify(await globalThis.core.coreNumbers()),
  );
  const here = await coreNumbers();
  expect(Object.values(here).flat().every(Number.isFinite)).toBe(true);
  expect(digestsOf(here)).toEqual(RELEASED);
  expect(digestsOf(JSON.parse(there))).toEqual(RELEASED);
});
