/** Rows that would pass for a list of edges, and give another graph than the one that was saved. */
import { isWhole } from '../../tables/numbers.js';
import type { CellGrid } from '../../delimited.js';
import { fault, quoted } from '../../graphs/listing.js';

/** Refuses a first row that could give the number of nodes and of edges. */
export function checkCounts({ rows: [first, ...rest] }: CellGrid, shown: string): void {
  if (rest.length < 2 || !first.cells.every(isWhole)) return;
  const names = new Set(rest.flatMap((row) => row.cells.slice(0, 2)));
  const pairs = new Set(rest.map((row) => row.cells.slice(0, 2).sort().join('\n')));
  const counts = first.cells.map(Number);
  const edges = counts.findLastIndex((count) => count === rest.length || count === pairs.size);
  const fits =
    first.cells.length === 2 ||
    first.cells.length !== rest[0].cells.length ||
    counts[0] === counts[1] ||
    (counts[0] === names.size && counts[1] === rest.length);
  if (edges < 0 || !fits || !counts.some((count, i) => i !== edges && i < 2 && count >= names.size))
    return;
  const advice = 'Set topology.header to true if it counts them, or to false if it is an edge.';
  throw fault(
    shown,
    first.line,
    `this could be an edge, or the number of nodes and of edges. ${advice}`,
  );
}

/** Under its counts, METIS has the neighbours of agent k on line k, without the agent. */
export function checkNotMetis({ rows: [first, ...rest] }: CellGrid, shown: string): void {
  if (rest.length < 4 || first.cells[0] !== String(rest.length)) return;
  const around = rest.map(({ cells }) => new Set(cells.filter(Boolean).map(Number)));
  const entries = around.reduce((sum, own) => sum + own.size, 0);
  const mutual = (own: Set<number>, k: number) => [...own].every((l) => around[l - 1]?.has(k + 1));
  if (entries !== 2 * Number(first.cells[1]) || !around.every(mutual)) return;
  const advice =
    "Drop this line, start each other one with its agent's number, and set topology.format: adjacency-list.";
  throw fault(shown, first.line, `it looks like a METIS graph. ${advice}`);
}

/** pandas writes its index also with no header. Taken for one end, it makes loops or stands beside two names. */
export function checkNotIndexed({ rows, number }: CellGrid, shown: string): void {
  const start = Number(rows[0].cells[0]);
  const indexed =
    rows.length > 2 &&
    start <= 1 &&
    rows.every(
      ({ cells }, k) => cells[0] === String(start + k) && cells[2] && cells[1] !== cells[2],
    );
  if (
    !indexed ||
    !rows.some(({ cells }) => cells[0] === cells[1] || number(cells[1]) === undefined)
  )
    return;
  const advice =
    'If it does, add the header "index,source,target". If not, set topology.format: edges.';
  throw fault(shown, undefined, `its first column may only number the rows. ${advice}`);
}

export function checkNoArrows({ rows }: CellGrid, shown: string): void {
  const row = rows.find(({ cells }) => cells.length > 2 && /^(<?[-=]+>?|[→↔])$/.test(cells[1]));
  if (row)
    throw fault(shown, row.line, `${quoted(row.cells[1])} is no agent. Write only the two names.`);
}
