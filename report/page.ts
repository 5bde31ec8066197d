/** The report as one HTML file, with no script and nothing to fetch. */
import { Document, isScalar, visit } from 'yaml';
import type { Result } from '../core/result.js';
import { plain } from '../core/text.js';
import type { Figure, Section } from './contents.js';
import { curvesTable, targetTable } from './curve-tables.js';
import { delaysTable } from './delays.js';
import { pacesTable } from './paces.js';
import { PAGE_STYLE } from './page-style.js';
import { describeExperiment, describeGraph, remarksOn, noPredictionRemarks } from './remarks.js';
import type { Remarks } from './remarks.js';
import { growthTable, modelTable, runsFootnote, runsTable } from './result-tables.js';
import type { Column, ReportTable } from './table.js';

export type DrawnFigure = Figure & { svg: string };

const MOST_REMARKS = 300;
/** Characters of JSON. Past it, as with a large edge list, YAML would take seconds to lay out. */
const LARGEST_YAML = 100_000;

const escaped = (raw: string) => raw.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const text = (raw: string) => escaped(plain(raw));

function tableHtml(table: ReportTable | undefined): string {
  if (!table?.columns.length) return '';
  const { title, columns } = table;
  const kinds = ({ words }: Column, cell: string) => {
    const names = [words && 'words', cell.length > 32 && 'long'].filter(Boolean);
    return names.length > 0 ? ` class="${names.join(' ')}"` : '';
  };
  const head = columns.map((column) => {
    const unit = column.unit ? `<small>${text(column.unit)}</small>` : '';
    return `<th scope="col"${kinds(column, column.header)}>${text(column.header)}${unit}</th>`;
  });
  const rows = columns[0].cells.map((_, row) => {
    const cells = columns.map((it) => `<td${kinds(it, it.cells[row])}>${text(it.cells[row])}</td>`);
    return `<tr>${cells.join('')}</tr>`;
  });
  return `${title ? `<h3>${text(title)}</h3>` : ''}<div class="table" tabindex="0"><table>
<thead><tr>${head.join('')}</tr></thead><tbody>\n${rows.join('\n')}\n</tbody></table></div>`;
}

function remarksHtml({ title, lines }: Remarks): string {
  if (lines.length === 0) return '';
  const more = lines.length - MOST_REMARKS;
  const kept = more > 0 ? [...lines.slice(0, MOST_REMARKS), `and ${more} more`] : lines;
  return `<h3>${text(title)}</h3><ul>${kept.map((line) => `<li>${text(line)}</li>`).join('')}</ul>`;
}

function figuresHtml(figures: DrawnFigure[]): string {
  const each = figures.map(
    ({ name, title, caption, panels, svg }) =>
      `<figure${panels.length > 1 ? ' class="panels"' : ''}>${svg}<figcaption><b>${text(title)}.</b> ${text(caption)} <small>${name}.svg</small></figcaption></figure>`,
  );
  return each.length > 0 ? `<div class="figures">${each.join('\n')}</div>` : '';
}

function experimentText({ experiment }: Result): string {
  const json = JSON.stringify(experiment);
  if (json.length > LARGEST_YAML) return json;
  const yaml = new Document(JSON.parse(json));
  visit(yaml, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return yaml.toString({ flowCollectionPadding: false });
}

function provenanceHtml(result: Result): string {
  const { peergrad, node, platform, architecture } = result.environment;
  const made = `peergrad ${peergrad} on Node.js ${node}, ${platform} ${architecture}, seed ${result.experiment.seed}.`;
  const lines = Object.entries(result.plugins).map(([name, digest]) => `${name}: ${digest}`);
  return `<p>${text(made)} Every default is filled in.</p>
${remarksHtml({ title: 'Plugins', lines })}<pre>${escaped(experimentText(result))}</pre>`;
}

function sectionsOf(result: Result, figures: DrawnFigure[]): [title: string, html: string][] {
  const drawn = (section: Section) => figuresHtml(figures.filter((it) => it.section === section));
  const footnote = runsFootnote(result);
  const summary = [
    tableHtml(runsTable(result)) || '<p>No run has started.</p>',
    footnote ? `<p class="aside">${text(footnote)}</p>` : '',
    tableHtml(targetTable(result)),
    tableHtml(curvesTable(result)),
    tableHtml(pacesTable(result)),
    ...remarksOn(result).map(remarksHtml),
  ];
  const msd = drawn('msd');
  const located = result.runs.some((run) => run.localization);
  return [
    ['Summary', summary.join('\n')],
    ['Sweep', tableHtml(growthTable(result)) + drawn('sweep')],
    ['Localization', located ? drawn('localization') : ''],
    ['Regret and discrepancy', drawn('regret')],
    ['Loss and other curves', drawn('curves')],
    ['Mean-square deviation', msd && msd + remarksHtml(noPredictionRemarks(result.runs))],
    ['Distance to the truth', located ? '' : drawn('localization')],
    ['Model', tableHtml(modelTable(result))],
    ['Data', drawn('data')],
    ['Network', drawn('network') + tableHtml(delaysTable(result))],
    ['Experiment', provenanceHtml(result)],
  ];
}

export function pageOf(result: Result, figures: DrawnFigure[]): string {
  const name = text(result.experiment.name);
  const sections = sectionsOf(result, figures)
    .filter(([, html]) => html)
    .map(([title, html]) => ({ title, html, id: title.toLowerCase().replaceAll(' ', '-') }));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${name} · peergrad</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<header>
<h1>${name}</h1>
<p>${text(describeExperiment(result))}<br>${text(describeGraph(result))}</p>
<nav>${sections.map(({ id, title }) => `<a href="#${id}">${title}</a>`).join('')}</nav>
</header>
<main>
${sections.map(({ id, title, html }) => `<section id="${id}"><h2>${title}</h2>\n${html}</section>`).join('\n')}
</main>
</body>
</html>
`;
}
