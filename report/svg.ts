/** Figures as SVG files that stand alone. */
import { parseHTML } from 'linkedom';
import {
  element,
  FONT_FAMILY,
  legendBelow,
  MARGINS,
  SVG_NAMESPACE,
  type Canvas,
  type Drawing,
} from './figures/frame.js';
import type { LegendEntry } from './figures/legend.js';
import { shorten } from './format.js';

export interface DrawnPanel {
  title?: string;
  draw(canvas: Canvas): Drawing;
}

export interface Drawn {
  /** Unique in a page. */
  name: string;
  panels: DrawnPanel[];
  /** Of panels that have none of their own. */
  legend?: LegendEntry[];
}

/** Of one panel, in pixels. */
export interface PanelLayout {
  width: number;
  height: number;
  columns: number;
}

const TITLE = 18;

export const columnsFor = (panels: number) => (panels === 4 ? 2 : Math.min(3, panels));

/** At the width of a paper's column or a phone's screen, a panel's text is still legible. */
const usualLayout = (panels: number): PanelLayout => ({
  width: 480,
  height: 330,
  columns: columnsFor(panels),
});

function panelOf(canvas: Canvas, panel: DrawnPanel, id: string) {
  const svg = panel.draw(canvas);
  svg.querySelector('style')?.remove();
  svg.removeAttribute('class');
  // Plot numbers its clip paths across the process, so equal results would give unequal files.
  for (const child of svg.children) if (child.hasAttribute('id')) child.setAttribute('id', id);
  for (const clipped of svg.querySelectorAll('[clip-path]')) {
    clipped.setAttribute('clip-path', `url(#${id})`);
  }
  return svg;
}

/** The panels in rows, dark on white. Users' text goes only into text nodes. */
export function svgText(
  title: string,
  { name, panels, legend }: Drawn,
  layout = usualLayout(panels.length),
): string {
  const { document } = parseHTML('<!doctype html><html></html>');
  const { columns, ...size } = layout;
  const parts: Element[] = [];
  const above = panels.some((panel) => panel.title) ? TITLE : 0;
  let [top, height] = [0, 0];
  panels.forEach((panel, i) => {
    if (i % columns === 0) top = height;
    const left = (i % columns) * size.width;
    const svg = panelOf({ document, ...size }, panel, `${name}-frame${i || ''}`);
    svg.setAttribute('x', String(left));
    svg.setAttribute('y', String(top + above));
    height = Math.max(height, top + above + Number(svg.getAttribute('height')));
    parts.push(svg);
    if (!panel.title) return;
    const x = left + (size.width + MARGINS.marginLeft - MARGINS.marginRight) / 2;
    const heading = shorten(panel.title, Math.floor((size.width - 50) / 7.5));
    parts.push(
      element(
        document,
        'text',
        { x, y: top + TITLE + 5, 'text-anchor': 'middle', 'font-size': 14 },
        heading,
      ),
    );
  });
  const width = size.width * columns;
  if (legend) {
    const below = legendBelow(document, width, height, legend);
    parts.push(below.group);
    height += below.height;
  }
  const svg = element(document, 'svg', {
    xmlns: SVG_NAMESPACE,
    viewBox: `0 0 ${width} ${height}`,
    ...{ width, height, color: '#1a1a1a', role: 'img' },
    ...{ fill: 'currentColor', 'font-family': FONT_FAMILY },
  });
  svg.append(
    element(document, 'title', {}, title),
    element(document, 'rect', { width, height, fill: 'white' }),
    ...parts,
  );
  return `${svg.outerHTML}\n`;
}
