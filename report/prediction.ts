import type { AlgorithmPrediction, Prediction } from '../core/theory/types.js';
import { formatCount, formatDb, formatNumber } from './format.js';
import { byLabel } from './names.js';
import { nearOne, shared, noPredictionRemarks } from './remarks.js';
import { keyColumns, shown, tableOf, type ReportTable } from './table.js';
import { paragraphs, remarksText, tableText } from './terminal.js';

export function levelsTable(
  runs: AlgorithmPrediction[],
  targetDb: number | undefined,
): ReportTable {
  const goal = `for ${targetDb} dB`;
  return tableOf<AlgorithmPrediction>(
    runs,
    [
      ...keyColumns(runs),
      { header: 'step', cell: (run) => shown(run.stepSize, formatNumber) },
      {
        header: 'steady state',
        unit: 'MSD, dB',
        cell: ({ steadyStateMsd: msd }) => (msd === null ? 'unstable' : shown(msd, formatDb)),
      },
      {
        header: 'iterations',
        unit: 'to within 1 dB',
        cell: (run) => shown(run.settlingIterations, formatCount),
      },
      {
        header: 'largest',
        unit: 'stable step',
        cell: (run) => shown(run.largestStableStep, formatNumber),
      },
      {
        header: 'best step',
        unit: 'for the drift',
        cell: ({ tracking }) => shown(tracking?.stepSize, formatNumber),
      },
      {
        header: 'its steady state',
        unit: 'MSD, dB',
        cell: ({ tracking }) => shown(tracking?.steadyStateMsd, formatDb),
      },
      {
        header: 'best step',
        unit: goal,
        cell: ({ target }) => (target === null ? 'none' : shown(target?.stepSize, formatNumber)),
      },
      {
        header: 'iterations',
        unit: goal,
        cell: ({ target }) => shown(target?.iterations, formatCount),
      },
    ],
    'Expected MSD, from the exact recursion',
  );
}

function approximationsTable(runs: AlgorithmPrediction[]): ReportTable {
  const cell = (run: AlgorithmPrediction) => shown(run.approximateSteadyStateMsd, formatDb);
  return tableOf<AlgorithmPrediction>(
    runs.filter((run) => run.approximateSteadyStateMsd !== undefined),
    [...keyColumns(runs), { header: 'approximate steady state', unit: 'MSD, dB', cell }],
    "Approximate MSD, from the agents' costs near w°. It holds for small steps, and does not show that a step is stable",
  );
}

function quantitiesOf({ quantities: q }: AlgorithmPrediction): string | undefined {
  if (!q) return undefined;
  return [
    `λ₂ = ${nearOne(q.lambda2)}`,
    `mixing rate = ${nearOne(q.mixingRate)}`,
    `σ² = ${formatNumber(q.sigmaSquared)}`,
    `heterogeneity Σ‖∇J_k(w°)‖² = ${formatNumber(q.heterogeneity)}`,
  ].join(', ');
}

/** Each term stands alone, and never in dB: a sum of them would read as a level. */
function ordersTable(runs: AlgorithmPrediction[]): ReportTable {
  const terms = runs.flatMap((run) => (run.orders ?? []).map((order) => ({ ...run, ...order })));
  return tableOf<(typeof terms)[number]>(
    terms,
    [
      ...keyColumns(terms),
      { header: 'term', words: true, cell: ({ term }) => term },
      { header: 'order', cell: ({ value }) => (value === 0 ? '0' : `~ ${formatNumber(value, 1)}`) },
    ],
    "The lecture's bounds: orders of magnitude with no constants, not predicted levels",
  );
}

/** What `peergrad predict` prints. It ends with a newline. */
export function predictionText({ runs: all, targetDb, warnings }: Prediction): string {
  const runs = all.map(byLabel);
  const predicted = runs.filter((run) => run.noPrediction === undefined);
  return paragraphs([
    tableText(levelsTable(predicted, targetDb)),
    tableText(approximationsTable(runs)),
    remarksText({ title: "The lecture's quantities", lines: shared(predicted, quantitiesOf) }),
    tableText(ordersTable(predicted)),
    remarksText(noPredictionRemarks(runs)),
    remarksText({ title: 'Warnings', lines: warnings }),
  ]);
}
