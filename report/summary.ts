import type { Result } from '../core/result.js';
import { curvesTable, targetTable } from './curve-tables.js';
import { delaysTable } from './delays.js';
import { byLabel } from './names.js';
import { pacesTable } from './paces.js';
import { describeExperiment, describeGraph, remarksOn } from './remarks.js';
import { growthTable, modelTable, runsFootnote, runsTable } from './result-tables.js';
import { paragraphs, remarksText, tableText, wrap } from './terminal.js';

/** What `peergrad run` prints. It ends with a newline. */
export function summaryText(given: Result): string {
  const result = { ...given, runs: given.runs.map(byLabel) };
  const heading = [
    `${result.experiment.name}: ${describeExperiment(result)}`,
    describeGraph(result),
  ];
  const runs = tableText(runsTable(result)) || 'No run has started.';
  const details = [
    targetTable(result),
    curvesTable(result),
    pacesTable(result),
    delaysTable(result),
    growthTable(result),
    modelTable(result),
  ];
  return paragraphs([
    heading.map((line) => wrap(line)).join('\n'),
    [runs, wrap(runsFootnote(result) ?? '')].filter(Boolean).join('\n'),
    ...details.map((table) => table && tableText(table)),
    ...remarksOn(result).map(remarksText),
  ]);
}
