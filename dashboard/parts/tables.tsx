/** The report's tables and remarks, laid out for the page. */
import { plain } from '../../core/text.js';
import type { Remarks } from '../../report/remarks.js';
import type { Table } from '../../report/table.js';

export function TableView({ table }: { table?: Table }) {
  if (!table?.columns.length) return null;
  const { title = 'Runs', columns } = table;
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
          {columns[0].cells.map((_, row) => (
            <tr>
              {columns.map(({ cells, words }) => (
                <td class={words ? '' : 'number'}>{plain(cells[row])}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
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
