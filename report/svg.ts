/** Figures as SVG files that stand alone. */
import { parseHTML } from 'linkedom';
import type { Figure } from './contents.js';
import { SVG_NAMESPACE } from './figures/frame.js';
import { plain } from '../core/text.js';

/** At the width of a paper's column or a phone's screen, its text is still legible. */
const SIZE = { width: 480, height: 330 };

function element(document: Document, name: string, attributes: Record<string, string | number>) {
  const made = document.createElementNS(SVG_NAMESPACE, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}

function panelOf(document: Document, figure: Pick<Figure, 'name' | 'draw'>) {
  const svg = figure.draw({ document, ...SIZE });
  svg.querySelector('style')?.remove();
  svg.removeAttribute('class');
  // Plot numbers its clip paths across the process, so equal results would give unequal files.
  const id = `${figure.name}-frame`;
  for (const child of svg.children) if (child.hasAttribute('id')) child.setAttribute('id', id);
  for (const clipped of svg.querySelectorAll('[clip-path]')) {
    clipped.setAttribute('clip-path', `url(#${id})`);
  }
  return svg;
}

/** The figures side by side, dark on white. Users' text goes only into text nodes. */
export function svgText(title: string, figures: Pick<Figure, 'name' | 'draw'>[]): string {
  const { document } = parseHTML('<!doctype html><html></html>');
  const panels = figures.map((figure) => panelOf(document, figure));
  const width = SIZE.width * panels.length;
  const height = Math.max(...panels.map((panel) => Number(panel.getAttribute('height'))));
  const svg = element(document, 'svg', {
    xmlns: SVG_NAMESPACE,
    viewBox: `0 0 ${width} ${height}`,
    ...{ width, height, color: '#1a1a1a', role: 'img' },
  });
  const name = element(document, 'title', {});
  name.textContent = plain(title);
  panels.forEach((panel, i) => panel.setAttribute('x', String(i * SIZE.width)));
  svg.append(name, element(document, 'rect', { width, height, fill: 'white' }), ...panels);
  return `${svg.outerHTML}\n`;
}
