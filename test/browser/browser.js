// Drives the built dashboard in headless Chromium or Firefox.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

const FLAGS = [
  ...['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking'],
  ...['--disable-component-update', '--disable-sync'],
];

function programOf(setting, ...names) {
  const folders = process.env.PATH.split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[setting] ?? onPath.find(existsSync);
  if (!path) throw new Error(`Install ${names[0]}, or set ${setting} to its path.`);
  return path;
}

export const inFirefox = process.env.TEST_BROWSER === 'firefox';

/** A stock Firefox is driven over WebDriver BiDi. Playwright 1.66 sends a command that its ESR lacks. */
export const launchBrowser = (firefoxUserPrefs) =>
  inFirefox
    ? firefox.launch({
        channel: 'moz-firefox',
        firefoxUserPrefs,
        executablePath: programOf('FIREFOX', 'firefox-esr', 'firefox'),
      })
    : chromium.launch({ executablePath: programOf('CHROMIUM', 'chromium'), args: FLAGS });

async function downloaded(page, click) {
  const [file] = await Promise.all([page.waitForEvent('download'), click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') };
}

/** Playwright is not told of Firefox's downloads, so this takes the file as the page hands it over. */
async function offered(page, click) {
  await page.evaluate(() => {
    const blobs = new Map();
    const { createObjectURL } = URL;
    URL.createObjectURL = (blob) => {
      const address = createObjectURL(blob);
      blobs.set(address, blob);
      return address;
    };
    globalThis.offer = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = async function () {
        resolve({ name: this.download, text: await blobs.get(this.href).text() });
      };
    });
  });
  await click();
  return page.evaluate(() => globalThis.offer);
}

/** A fresh profile's tab. `faults` gathers uncaught errors, blocked content and foreign requests. */
export async function openTab(browser, cluster, options) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 810 }, ...options });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const [faults, requests] = [[], []];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  context.on('request', (request) => {
    requests.push(request.url());
    if (new URL(request.url()).origin !== cluster.url) faults.push(`asked for ${request.url()}`);
  });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const editor = page.getByLabel('Experiment in YAML');
  return {
    ...{ page, faults, requests, button },
    visit: (route) => page.goto(`${cluster.url}/#${route}`),
    sees: (text, within = 'main') => page.locator(within).getByText(text).first().waitFor(),
    state: (status) => page.locator(`.heading .badge.${status}`).waitFor(),
    /** The id in the address, once it is that of another experiment. */
    async arrival(before) {
      await page.waitForURL(({ hash }) => /^#\/experiments\//.test(hash) && !hash.endsWith(before));
      return page.url().split('/').at(-1);
    },
    download: (name) => (inFirefox ? offered : downloaded)(page, () => button(name).click()),
    editor,
    /** What the editor shows, which is all of a short text. */
    typed: async () => (await editor.locator('.cm-line').allTextContents()).join('\n'),
    async write(text) {
      await editor.click();
      await page.keyboard.press('ControlOrMeta+A');
      await page.keyboard.press('Delete');
      await page.keyboard.insertText(typeof text === 'string' ? text : JSON.stringify(text));
    },
    /** By keys, since in Firefox `fill` appends to a number. */
    async setMs(text) {
      await page.getByRole('spinbutton').press('ControlOrMeta+A');
      await page.keyboard.type(text);
    },
    ticks: async (axis) =>
      (await page.locator(`[aria-label="${axis}-axis tick label"] text`).allTextContents())
        .filter(Boolean)
        .map((text) => Number(text.replace('−', '-'))),
  };
}
