/** The delays that were measured on the links, beside those asked for. */
import type { Result, RunResult } from '../core/result.js';
import { counted } from '../core/text.js';
import { formatCount, formatNumber, formatRange, groupBy } from './format.js';
import { meanDelay, measuredLinks, sumOver, type MeasuredLink } from './result-tables.js';
import { tableOf, type ReportTable } from './table.js';

const MOST_ROWS = 8;

const keyOf = (from: string, to: string) => JSON.stringify([from, to]);

export const isDelayed = (link: MeasuredLink) => link.askedMs + link.measuredMs + link.lost > 0;

/** Over all their messages. */
function pooled(links: MeasuredLink[]): MeasuredLink {
  const messages = sumOver(links, (it) => it.messages);
  const asked = sumOver(links, (it) => it.askedMs * it.messages) / (messages || 1);
  return {
    ...links[0],
    // Rounded, so that links that were asked the same still are.
    ...{ messages, askedMs: Number(asked.toPrecision(9)), measuredMs: meanDelay(links) },
    lost: sumOver(links, (it) => it.lost),
  };
}

const poolBy = (links: MeasuredLink[], key: (link: MeasuredLink) => string) =>
  [...groupBy(links, key).values()].map(pooled);

/**
 * Each direction once, by the delay asked of it. A disturbance makes that differ from run to run,
 * so only a sweep of the network's fields lists a direction again.
 */
export function directionsOf(runs: readonly RunResult[]): MeasuredLink[] {
  const bySetting = groupBy(runs, ({ parameters }) =>
    JSON.stringify(Object.entries(parameters).filter(([path]) => path.startsWith('network'))),
  );
  const each = [...bySetting.values()].flatMap((alike) =>
    poolBy(alike.flatMap(measuredLinks), ({ from, to }) => keyOf(from, to)),
  );
  const all = poolBy(each, ({ from, to, askedMs }) => keyOf(from, to) + askedMs);
  return all.sort((a, b) => a.askedMs - b.askedMs);
}

/** An edge's two directions are one link, unless they were asked clearly different delays. */
function linksOf(directions: MeasuredLink[], directed?: boolean): MeasuredLink[][] {
  const unpaired = new Map<string, MeasuredLink[]>();
  return directions.flatMap((it) => {
    const link = directed ? undefined : unpaired.get(keyOf(it.to, it.from));
    if (link?.length === 1 && it.askedMs <= 1.1 * link[0].askedMs) {
      link.push(it);
      return [];
    }
    const own = [it];
    unpaired.set(keyOf(it.from, it.to), own);
    return [own];
  });
}

function namesOf(links: MeasuredLink[][]): string {
  const names = new Set(links.map(([{ from, to }, back]) => `${from} ${back ? '↔' : '→'} ${to}`));
  return names.size > 2 ? counted(names.size, 'link') : [...names].join(', ');
}

/** Pools the links by the delay asked of them, or by bands where those are many. */
export function delaysTable({ runs, graph }: Result): ReportTable | undefined {
  const directions = directionsOf(runs);
  if (!directions.some(isDelayed)) return undefined;
  const links = linksOf(directions, graph.directed);
  const alike = [...groupBy(links, ([{ askedMs }]) => formatNumber(askedMs)).values()];
  const size = Math.ceil(alike.length / MOST_ROWS);
  const rows = Array.from({ length: Math.ceil(alike.length / size) }, (_, row) =>
    alike.slice(row * size, (row + 1) * size).flat(),
  );
  const lost = directions.some((it) => it.lost > 0);
  return tableOf(
    rows,
    [
      { header: 'links', words: true, key: true, cell: namesOf },
      { header: 'asked', cell: (row) => formatRange(row.flat().map((it) => it.askedMs)) },
      { header: 'measured', cell: (row) => formatNumber(meanDelay(row.flat())) },
      { header: 'by link', cell: (row) => formatRange(row.flat().map((it) => it.measuredMs)) },
      { header: 'resent', cell: (row) => lost && formatCount(pooled(row.flat()).lost) },
    ],
    'Link delays in ms, one way',
  );
}
