/** The report's figures that are not curves. */
import { useState } from 'preact/hooks';
import type { Localization, RunResult } from '../../core/result.js';
import { aboveFigure, sceneOf } from '../../report/figures/above.js';
import { absencesFigure } from '../../report/figures/absences.js';
import { classesFigure } from '../../report/figures/classes.js';
import { seriesOf } from '../../report/figures/series.js';
import { shorten } from '../../report/format.js';
import { runName } from '../../report/names.js';
import { Toggle } from '../parts/controls.js';
import { Drawn, Tools } from './figure.js';
import type { Manner } from './quantity.js';

/** The target and where the estimates have been of late. */
function closeUp({ target, agents }: Localization): number[][] {
  const late = agents
    .flatMap(({ estimates }) => estimates.slice(Math.floor(estimates.length / 2)))
    .filter((it) => it !== null);
  return target ? [target, ...late] : late;
}

export function Above({ run }: { run: RunResult }) {
  const [close, setClose] = useState(false);
  const scene = () => (close ? closeUp(run.localization!) : sceneOf([run]));
  return (
    <>
      <Drawn
        label={`From above: ${runName(run)}`}
        draw={(canvas) => aboveFigure(canvas, run, scene(), close || run.oscillating)}
        inputs={[run, close]}
      />
      <Tools file="above">
        <b>{shorten(runName(run), 40)}</b>
        <Toggle text="close up" on={close} onChange={setClose} />
      </Tools>
    </>
  );
}

export const Classes = ({ run }: { run: RunResult }) => (
  <>
    <Drawn
      label={`Each agent's classes: ${runName(run)}`}
      draw={(canvas) => classesFigure(canvas, run)}
      inputs={[run]}
    />
    <Tools file="classes">
      <b>{shorten(runName(run), 40)}</b>
    </Tools>
  </>
);

export function Absences({
  runs,
  timed,
  virtual,
}: { runs: RunResult[] } & Pick<Manner, 'timed' | 'virtual'>) {
  const incomplete = () => seriesOf(runs).filter(({ run }) => run.absences?.length);
  return (
    <>
      <Drawn
        label="Who was absent when"
        draw={(canvas) => absencesFigure(canvas, incomplete(), { timed, virtual })}
        inputs={[runs]}
      />
      <Tools file="absences" />
    </>
  );
}
