/** Makes figures and tables from a stored result. Nothing is run. */
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../core/errors.js';
import { parseWith } from '../core/schema/explain.js';
import { resultSchema, type Result } from '../core/result.js';
import { plain } from '../core/text.js';
import { readResult } from '../runner/library/stored.js';
import type { Choices } from '../report/paper/choose.js';
import { warn } from './present.js';
import { reportFilesIn, writeExports, writeReport } from './report-files.js';

export interface ReportOptions extends Choices {
  format: string[];
  out?: string;
  /** In points. */
  width?: number;
  font?: string;
}

async function paperFiles(result: Result, options: ReportOptions) {
  const { format, font, width } = options;
  const { choose } = await import('../report/paper/choose.js');
  const { figures, table } = choose(result, options);
  const files: Record<string, string | Uint8Array> = {};
  for (const figure of figures) {
    if (format.includes('pdf'))
      files[`${figure.name}.pdf`] = await (
        await import('../report/paper/pdf.js')
      ).pdfOf(figure, { width, font }, warn);
    if (format.includes('pgfplots'))
      files[`${figure.name}.tex`] = (await import('../report/paper/pgfplots.js')).pgfplotsOf(
        figure,
        width,
      );
  }
  if (format.includes('latex'))
    files[`${table.name}.tex`] = (await import('../report/paper/booktabs.js')).booktabsOf(table);
  return files;
}

export async function report(source: string, options: ReportOptions): Promise<void> {
  const { format, out, theory, ...choices } = options;
  const forPaper = format.some((it) => it !== 'html');
  const [given] = [...Object.keys(choices), ...(theory ? [] : ['noTheory'])];
  if (!forPaper && given)
    throw new InputError(
      `--${given.replace(/[A-Z]/, '-$&').toLowerCase()} is for --format pdf, pgfplots or latex.`,
    );
  const isFile = statSync(source, { throwIfNoEntry: false })?.isFile();
  const [folder, path] = isFile ? [dirname(source), source] : [source, join(source, 'result.json')];
  const result = await readResult(path);
  parseWith(resultSchema, result, path);
  const files = forPaper ? await paperFiles(result, options) : {};
  const place = out ?? folder;
  const there = join(place, 'result.json');
  if (format.includes('html') && existsSync(there) && realpathSync(there) !== realpathSync(path))
    throw new InputError(
      `${place} holds another result, whose report this would replace. Choose another --out.`,
    );
  mkdirSync(place, { recursive: true });
  const written = writeExports(place, files, warn);
  if (format.includes('html'))
    written.push(await writeReport(place, result, await reportFilesIn(place), warn));
  process.stdout.write(written.map((it) => `${plain(it)}\n`).join(''));
}
