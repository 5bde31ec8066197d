/** The report's style sheet. It names no font or file that would have to be fetched. */
export const PAGE_STYLE = `
:root { color-scheme: only light; }
body { margin: 0 auto; padding: 24px 16px 48px; max-width: 1160px; color: #1a1a1a; background: white;
  font: 15px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 4px; font-size: 26px; line-height: 1.25; }
h2 { margin: 36px 0 12px; padding-bottom: 4px; border-bottom: 1px solid #ccc; font-size: 19px; }
h3 { margin: 18px 0 4px; font-size: 15px; }
h2, h3 { break-after: avoid; }
p, ul { margin: 4px 0; }
ul { padding-left: 20px; }
header p, figcaption, small, .aside { color: #505050; }
.aside, figcaption { font-size: 13.5px; }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-top: 10px; }
a { color: #005a8e; }
.figures { display: grid; gap: 24px 32px; margin-top: 16px;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)); }
figure { margin: 0; break-inside: avoid; }
figure > svg { display: block; width: 100%; max-width: 600px; height: auto; }
figure.panels { grid-column: 1 / -1; }
figure.panels > svg { max-width: none; }
figcaption { margin-top: 4px; }
figcaption small { white-space: nowrap; }
figcaption b { color: #1a1a1a; }
.table { overflow-x: auto; margin: 8px 0; }
table { border-collapse: collapse; border-block: 1.5px solid; font-size: 14px;
  font-variant-numeric: tabular-nums; }
th, td { padding: 3px 7px; text-align: right; white-space: nowrap; vertical-align: top; }
thead th { border-bottom: 1px solid; white-space: normal; overflow-wrap: normal; }
th small { display: block; font-weight: normal; white-space: nowrap; }
tbody tr:nth-child(even) { background: #f5f5f5; }
tr { break-inside: avoid; }
.words { text-align: left; }
.long { min-width: 14em; white-space: normal; }
pre { padding: 12px; background: #f5f5f5; font-size: 13px; white-space: pre-wrap; }
@page { margin: 15mm; }
@media print {
  body { padding: 0; font-size: 10pt; }
  nav { display: none; }
  .figures { grid-template-columns: 1fr 1fr; gap: 12px 16px; }
  .table { overflow: visible; }
  pre, figcaption, .aside { font-size: 8pt; }
  table { font-size: 7pt; }
  th, td { padding: 2px 3px; white-space: normal; overflow-wrap: normal; }
  .long { min-width: 8em; overflow-wrap: anywhere; }
}
`;
