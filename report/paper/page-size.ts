import { columnsFor } from '../svg.js';

/** In points: one column of a two-column paper, its whole width, and the least that a panel needs. */
const WIDTHS = { column: 252, page: 516, panel: 160 };

/** How a figure of `width` points is divided among its panels. Its text is 8 points at any width. */
export function gridFor(panels: number, width = panels > 1 ? WIDTHS.page : WIDTHS.column) {
  const columns = Math.max(1, Math.min(columnsFor(panels), Math.floor(width / WIDTHS.panel)));
  const across = width / columns;
  return { columns, across, down: Math.min(250, Math.max(145, 0.68 * across)) };
}
