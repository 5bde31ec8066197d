/** What an experiment will do, before it runs. */
import { useMemo } from 'preact/hooks';
import type { RunResult } from '../../core/result.js';
import type { ValidationReport } from '../../core/status.js';
import type { AlgorithmPrediction, Prediction } from '../../core/theory/types.js';
import { isDrawable } from '../../report/figures/graph.js';
import { levelsTable } from '../../report/prediction.js';
import { nearOne, noPredictionRemarks, sizeOfGraph } from '../../report/remarks.js';
import { call } from '../api/client.js';
import { useLoaded } from '../api/hooks.js';
import { Picture } from '../network/picture.js';
import { sceneAfter } from '../network/scene.js';
import { Measured } from '../parts/controls.js';
import { Loading, Notice } from '../parts/states.js';
import { RemarksView, TableView } from '../parts/tables.js';
import { PlotPanel } from '../plots/panel.js';

/** The run that the theory expects, so that it can be plotted as one. */
function expectedRun(prediction: AlgorithmPrediction): RunResult | [] {
  const { label, algorithm, parameters, iterations, curves, steadyStateMsd } = prediction;
  if (!curves || !iterations) return [];
  return {
    ...{ label, algorithm, parameters, iterations, ...curves },
    status: steadyStateMsd === null ? 'diverged' : 'completed',
    ...{ notes: [], elapsedSeconds: [], bytesSent: [], finalIterates: [] },
    ...{ agents: [], links: [], events: [], seconds: 0, messages: 0, bytes: 0, wireBytes: 0 },
    staleness: { mean: 0, max: 0, atBound: 0 },
  };
}

function Predicted({ prediction: { runs } }: { prediction: Prediction }) {
  const expected = useMemo(() => runs.flatMap(expectedRun), [runs]);
  const predicted = runs.filter(({ curves }) => curves);
  return (
    <>
      {expected.length > 0 && <PlotPanel runs={expected} iterationsOnly />}
      <TableView table={levelsTable(predicted, undefined)} />
      <RemarksView {...noPredictionRemarks(runs)} />
    </>
  );
}

export function PredictionCard({ understood }: { understood: ValidationReport }) {
  const body = JSON.stringify(understood.experiment);
  // Each edit asks again, which must not keep the nodes from an experiment.
  const { value, error, pending } = useLoaded(
    (signal) => call<Prediction>('predict?nodes=false', { method: 'POST', body, signal }),
    [body],
  );
  return (
    <section class="card" aria-label="Prediction" aria-busy={pending}>
      <h2>Predicted, before it runs</h2>
      {value && !error && <Predicted prediction={value} />}
      {pending && !value && <Loading>Working out the prediction. You can start now.</Loading>}
      <Notice tone="warn">{!pending && error?.message}</Notice>
    </section>
  );
}

export function GraphCard({
  understood: { graph, data, notes },
}: {
  understood: ValidationReport;
}) {
  const scene = useMemo(() => sceneAfter(graph), [graph]);
  return (
    <section class="card" aria-label="Graph">
      <h2>
        Graph{' '}
        <small>
          {sizeOfGraph(graph)}
          {graph.mixingRate !== null && `, mixing rate ${nearOne(graph.mixingRate)}`}
        </small>
      </h2>
      {isDrawable(graph) && (
        <Measured>{(width) => <Picture {...{ graph, scene, width }} share={0.28} />}</Measured>
      )}
      <RemarksView title="Notes" lines={[...data, ...notes]} />
    </section>
  );
}
