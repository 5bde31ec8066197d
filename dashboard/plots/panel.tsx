/** Chooses what is plotted. */
import { useMemo, useState } from 'preact/hooks';
import type { RunResult } from '../../core/result.js';
import { compared } from '../../report/compared.js';
import { QUANTITIES, quantitiesOf, type Quantity } from '../../report/quantities.js';
import { Choice } from '../parts/controls.js';
import { Loading } from '../parts/states.js';
import { usePaced } from './paced.js';
import { QuantityPlot, type Manner } from './quantity.js';
import { Above, Absences, Classes } from './views.js';

/** On a stream, regret is known only once the run has ended. */
const awaitsRegret = (run: RunResult) => run.status === 'running' && run.discrepancy && !run.regret;
const REGRETS = [QUANTITIES.regret, QUANTITIES.averageRegret];
const isAmong = (all: Quantity[], { name }: Quantity) => all.some((it) => it.name === name);

function offered(runs: RunResult[]): Quantity[] {
  const had = quantitiesOf(runs);
  const all = [...had, ...REGRETS.filter((it) => runs.some(awaitsRegret) && !isAmong(had, it))];
  // Without an MSD, the loss says more than the disagreement does.
  const isLast = ({ name }: Quantity) => name === 'disagreement' && !isAmong(all, QUANTITIES.msd);
  return all.toSorted((a, b) => Number(isLast(a)) - Number(isLast(b)));
}

interface Props extends Manner {
  runs: RunResult[];
  /** The run that is seen from above, or whose classes are shown. Without it there are no such views. */
  featured?: RunResult;
}

export function PlotPanel({ runs: latest, featured: wanted, ...rest }: Props) {
  const all = usePaced(latest);
  const isAhead = wanted && all !== latest && !all.includes(wanted);
  const featured = isAhead ? all.at(-1) : wanted;
  const [chosen, choose] = useState<string>();
  const runs = compared(all);
  const quantities = useMemo(() => offered(runs), [runs]);
  // No curve's figure has the file name of one of the other views.
  const tabs = quantities.map(({ file, short }): [string, string] => [file, short]);
  if (featured?.localization) tabs.unshift(['above', 'From above']);
  if (featured?.classes) tabs.push(['classes', 'Classes']);
  if (featured && all.some(({ absences }) => absences?.length)) tabs.push(['absences', 'Absent']);
  const tab = tabs.some(([it]) => it === chosen) ? chosen : tabs.at(0)?.[0];
  if (!tab) {
    const running = all.some(({ status }) => status === 'running');
    return (
      <Loading>{running ? 'Waiting for the first samples…' : 'Nothing was measured.'}</Loading>
    );
  }
  const quantity = quantities.find(({ file }) => file === tab);
  return (
    <div class="plot-panel">
      <Choice look="tabs" label="Quantity" options={tabs} value={tab} onChange={choose} />
      {quantity && (
        <QuantityPlot {...{ ...rest, runs, featured, quantity }}>
          {isAmong(REGRETS, quantity) && runs.some(awaitsRegret) && (
            <p class="muted">
              Regret needs the best points in hindsight. This run's curve appears once they are
              known: on a stream, when the run ends.
            </p>
          )}
        </QuantityPlot>
      )}
      {tab === 'above' && <Above run={featured!} />}
      {tab === 'classes' && <Classes run={featured!} />}
      {tab === 'absences' && <Absences runs={all} timed={rest.timed} virtual={rest.virtual} />}
    </div>
  );
}
