/** The report's tables and remarks, laid out for the page. */
import { useState } from 'preact/hooks';
import { counted, plain } from '../../core/text.js';
import type { Remarks } from '../../report/remarks.js';
import type { ReportTable } from '../../report/table.js';

/** Laying out more with each new run of a large sweep would stall the page. */
const FIRST_ROWS = 100;

export function TableView({ table }: { table?: ReportTable }) {
  const [whole, setWhole] = useState(false);
  if (!table?.columns.length) return null;
  const { title = 'Runs', columns } = table;
  const rows = columns[0].cells;
  return (
    <div class="scroll" role="region" aria-label={title} tabIndex={0}>
      <table class="figures">
        <caption>{plain(title)}</caption>
        <thead>
          <tr>
            {columns.map(({ header, unit, words }) => (
              <th scope="col" class={words ? '' : 'number'}>
                {plain(header)} {unit && <small>{unit}</small>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(whole ? rows : rows.slice(0, FIRST_ROWS)).map((_, row) => (
            <tr>
              {columns.map(({ cells, words }) => (
                <td class={words ? '' : 'number'}>{plain(cells[row])}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > FIRST_ROWS && (
        <button onClick={() => setWhole(!whole)}>
          {whole ? `Show the first ${FIRST_ROWS}` : `Show all ${counted(rows.length, 'row')}`}
        </button>
      )}
    </div>
  );
}

export const RemarksView = ({ title, lines }: Remarks) =>
  lines.length === 0 ? null : (
    <section class="remarks" aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {lines.map((line) => (
          <li>{plain(line)}</li>
        ))}
      </ul>
    </section>
  );
