import { readFileSync } from 'node:fs';
import { DOMParser, onWarningStopParsing } from '@xmldom/xmldom';
import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { plain } from '../../core/text.js';
import { REPORT_FILE_NAMES, reportFiles, reportHtml, reportSvg } from '../../report/index.ts';
import * as make from './fixtures.js';

function xmlOf(svg) {
  const parser = new DOMParser({
    onError: (level, message) => message.includes('replacement') || onWarningStopParsing(),
  });
  return parser.parseFromString(svg, 'image/svg+xml').documentElement;
}

const short = { length: 20 };
const alone = (run, rest) => make.resultOf([run], rest);
const crowd = make.ring(make.range(10_000).map(String));
const RESULTS = {
  baseline: make.baseline,
  'a sweep over iterations': make.growthSweep,
  'a sweep over steps': () => make.stepSweep(2, 2),
  localization: make.uav,
  'hostile names': make.hostile,
  'runs that stopped': make.troubled,
  'no run': () => make.resultOf([]),
  'only a diverged run': () => alone(make.divergedRun('extra')),
  'one sample': () => alone(make.stopped(make.consensusRun('dgd'), 'running', 1)),
  'no MSD': () =>
    alone(make.onlineRun('x', { msd: null, centroidError: null, disagreement: null })),
  'negative regret': () =>
    make.resultOf(
      [10, 20].map((length) =>
        make.onlineRun('x', { length, scale: -1, parameters: { iterations: length } }),
      ),
    ),
  'a sweep that ends at exactly 0': () =>
    make.resultOf(
      [1, 2].map((seed) =>
        make.onlineRun('x', { length: 1, scale: 0, msd: [0, 0], parameters: { seed } }),
      ),
    ),
  'one agent': () => {
    const graph = { ...make.ring(['a']), edges: [] };
    return alone(make.consensusRun('dgd', { ...short, graph }), { graph });
  },
  '10,000 agents': () => alone(make.onlineRun('x', { ...short, graph: crowd }), { graph: crowd }),
  '256 runs': () =>
    make.resultOf(
      make.range(256).map((seed) => make.consensusRun('dgd', { ...short, parameters: { seed } })),
    ),
};

const manual = readFileSync(new URL('../../docs/results.md', import.meta.url), 'utf8');

test.each(Object.keys(RESULTS))('%s: every file is listed and well formed', (name) => {
  const result = RESULTS[name]();
  const files = reportFiles(result);
  expect(REPORT_FILE_NAMES).toEqual(expect.arrayContaining(Object.keys(files)));
  const svgs = Object.keys(files)
    .filter((file) => file.endsWith('.svg'))
    .map((file) => files[file]);
  for (const svg of [...svgs, reportSvg(result, 'msd'), reportSvg(result, 'regret')]) {
    const root = xmlOf(svg);
    expect(root.namespaceURI).toBe('http://www.w3.org/2000/svg');
    expect(root.getElementsByTagName('rect')[0].getAttribute('fill')).toBe('white');
    expect(svg).not.toMatch(/NaN|Infinity|undefined|⚠|\de\+\d/);
    expect(svg.trimEnd()).not.toMatch(/[\p{Cc}\p{Cs}]/u);
  }
  const { document } = parseHTML(files['report.html']);
  expect(document.querySelectorAll('figure')).toHaveLength(svgs.length);
  expect(document.querySelectorAll('script, link, img, [src], [href]:not(nav a)')).toHaveLength(0);
  const ids = [...document.querySelectorAll('[id]')].map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
  expect(parse(document.querySelector('pre').textContent)).toEqual(result.experiment);

  const tables = Object.keys(files).filter((file) => file.endsWith('.csv'));
  const columns =
    name === 'hostile names'
      ? []
      : tables.flatMap((file) => files[file].split('\n', 1)[0].split(','));
  const swept = Object.keys(result.runs[0]?.parameters ?? {});
  const terms = [...Object.keys(files), ...columns].filter((term) => !swept.includes(term));
  expect(terms.filter((term) => !/^above-/.test(term) && !manual.includes(`\`${term}\``))).toEqual(
    [],
  );
});

describe('the report', () => {
  test('has the figures that apply', () => {
    const figures = (result) =>
      Object.keys(reportFiles(result)).flatMap((file) => /(.*)\.svg$/.exec(file)?.[1] ?? []);
    expect(figures(make.baseline())).toEqual([
      'msd',
      'msd-seconds',
      'msd-bytes',
      'centroid',
      'disagreement',
      'graph',
      'delays',
    ]);
    expect(figures(make.uav())).toEqual(
      expect.arrayContaining([
        'above',
        'above-2',
        'distance',
        'regret',
        'average-regret',
        'discrepancy',
      ]),
    );
  });

  test('is the same each time', () => {
    const [html, svg] = [reportHtml(make.baseline()), reportSvg(make.baseline(), 'msd')];
    expect(reportFiles(make.baseline())).toMatchObject({ 'report.html': html, 'msd.svg': svg });
  });

  test("shows users' text as they wrote it", () => {
    const { document } = parseHTML(reportHtml(make.hostile()));
    expect(document.querySelector('h1').textContent).toBe(make.HOSTILE[0]);
    const labels = document.querySelectorAll('#summary td:first-child');
    expect([...labels].map((cell) => cell.textContent)).toEqual(make.HOSTILE.map(plain));
    const svg = xmlOf(reportSvg(alone(make.consensusRun(make.HOSTILE[1])), 'msd'));
    expect([...svg.getElementsByTagName('text')].map((it) => it.textContent)).toContain(
      make.HOSTILE[1],
    );
  });

  test('names the version and seed, and says why nothing is predicted', () => {
    const html = reportHtml(make.uav());
    expect(html).toMatch(/peergrad 0\.1\.0.*seed 7/);
    expect(html).toContain('The recursion does not cover online algorithms.');
    expect(html).not.toContain('exact prediction');
  });

  test('the regret SVG has its three curves', () => {
    expect(reportSvg(make.uav(), 'regret')).toMatch(/>Reg\(t\)<.*>Reg\(t\) \/ t<.*>ND\(t\)</);
  });
});
