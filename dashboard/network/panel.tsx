import { useMemo, useState } from 'preact/hooks';
import type { GraphSummary, Result, RunResult } from '../../core/result.js';
import type { Live } from '../../core/status.js';
import { isDrawable } from '../../report/figures/graph.js';
import { shorten } from '../../report/format.js';
import { Measured } from '../parts/controls.js';
import { Loading } from '../parts/states.js';
import { errorRange, Key } from './colours.js';
import { Disturb } from './disturb.js';
import { Picture } from './picture.js';
import {
  factsOn,
  keyOf,
  nameOf,
  pairsOf,
  sceneAfter,
  stragglersOf,
  type NetworkElement,
} from './scene.js';

/** Of a simulation, which can be far larger than a real network, and cannot be disturbed. */
const MOST_LISTED = 5000;

interface PickerProps {
  graph: GraphSummary;
  selected?: NetworkElement;
  onSelect: (target?: NetworkElement) => void;
}

/** The picture's clicks, for the keyboard and for crowded graphs. */
function Picker({ graph, selected, onSelect }: PickerProps) {
  const options = useMemo(
    () =>
      [...pairsOf(graph), ...graph.agents].map((it) => (
        <option value={keyOf(it)}>{shorten(nameOf(it), 40)}</option>
      )),
    [graph],
  );
  const pick = (key: string) =>
    onSelect([...pairsOf(graph), ...graph.agents].find((it) => keyOf(it) === key));
  return (
    <select
      aria-label="Link or agent"
      value={selected === undefined ? '' : keyOf(selected)}
      onChange={({ currentTarget }) => pick(currentTarget.value)}
    >
      <option value="">Link or agent…</option>
      {options}
    </select>
  );
}

interface Props {
  id: string;
  result: Result;
  run: RunResult;
  /** Only if it is about this run. */
  live?: Live;
}

export function NetworkPanel({ id, result, run, live }: Props) {
  const [wanted, onSelect] = useState<NetworkElement>();
  // A run's own graph comes anew with every update.
  const graph = useMemo(
    () => run.graph ?? result.graph,
    [result.graph, run.graph && JSON.stringify(run.parameters)],
  );
  const scene = useMemo(() => live ?? sceneAfter(graph, run), [live, graph, run]);
  const isThere = wanted !== undefined && [wanted].flat().every((it) => graph.agents.includes(it));
  const selected = isThere ? wanted : undefined;
  const listable = result.engine === 'network' || graph.edges.length <= MOST_LISTED;
  const range = errorRange(run);
  const stragglers = live && stragglersOf(live.network);
  return (
    <>
      {isDrawable(graph) ? (
        <Measured>
          {(width) => (
            <Picture
              {...{ graph, scene, width, range, stragglers, selected, onSelect }}
              share={0.47}
            />
          )}
        </Measured>
      ) : (
        <Loading>
          This graph is too large to draw. {listable && 'Choose a link or an agent below.'}
        </Loading>
      )}
      {isDrawable(graph) && (
        <Key
          range={range}
          live={Boolean(live)}
          asynchronous={run.asynchronous}
          directed={graph.directed}
          changing={scene.links.some(({ inUse = 1 }) => inUse < 1)}
        />
      )}
      <div class="inspector">
        <div class="facts">
          {listable && <Picker {...{ graph, selected, onSelect }} />}
          {selected !== undefined && <span>{factsOn(scene, selected)}</span>}
          {selected === undefined && run.outsideGraph && (
            <span>This baseline talks only to its hub.</span>
          )}
        </div>
        {live && <Disturb {...{ id, live, selected }} />}
      </div>
    </>
  );
}
