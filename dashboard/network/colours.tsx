/** Agents are coloured by error, links by delay. */
import * as Plot from '@observablehq/plot';
import type { RunResult } from '../../core/result.js';
import { tickText, type Range } from '../../report/figures/ticks.js';
import { decibels, extent } from '../../report/format.js';

const ramp = (range: string[]) => {
  const domain = range.map((_, i) => i / (range.length - 1));
  return Plot.scale({ color: { type: 'linear', domain, range, clamp: true } });
};
const ERRORS = ['#3b528b', '#21918c', '#5ec962', '#fde725'];
const DELAYS = ['#9aa7b6', '#4f9bd9', '#ee9b00', '#c2379b'];
const [errorRamp, delayRamp] = [ERRORS, DELAYS].map(ramp);

const LEAST_SPAN_DB = 30;

/** The run's own span in dB. It has room below and seldom moves, so that learning shows as a change of colour. */
export function errorRange({ msd }: RunResult): Range | undefined {
  const levels = (msd ?? []).flatMap((value) => decibels(value) ?? []);
  if (levels.length === 0) return undefined;
  const [least, greatest] = extent(levels);
  const high = 5 * Math.ceil(greatest / 5);
  return [Math.min(high - LEAST_SPAN_DB, 5 * Math.floor(least / 5)), high];
}

export function agentColours(msd: number | null, range?: Range) {
  if (msd === null || !range) return { fill: '#66758a', ink: '#fff' };
  const share = ((decibels(msd) ?? range[0]) - range[0]) / (range[1] - range[0]);
  return { fill: errorRamp.apply(share) as string, ink: share > 0.42 ? '#10151c' : '#fff' };
}

const DECADES = 3;
const SHADES = 18;

/** From 0 at 1 ms to 1 at a second, in a few shades, so that many links share one path. */
export function slowness(ms: number | null): number {
  const share = Math.min(1, Math.log10(Math.max(1, ms ?? 0)) / DECADES);
  return Math.round(SHADES * share) / SHADES;
}

export const linkColour = (share: number): string => delayRamp.apply(share);

function Ramp({ title, colours, ticks }: { title: string; colours: string[]; ticks: string[] }) {
  return (
    <div class="ramp">
      <span>{title}</span>
      <i style={{ background: `linear-gradient(to right, ${colours.join()})` }} />
      <div>
        {ticks.map((tick) => (
          <span>{tick}</span>
        ))}
      </div>
    </div>
  );
}

interface KeyProps {
  range?: Range;
  live: boolean;
  /** No agent then waits for another. */
  asynchronous?: boolean;
  directed?: boolean;
  changing: boolean;
}

export function Key({ range, live, asynchronous, directed, changing }: KeyProps) {
  return (
    <div class="key">
      {range && (
        <Ramp title="Agent's error, dB" colours={ERRORS} ticks={range.map((it) => tickText(it))} />
      )}
      <Ramp title="Link's delay, ms" colours={DELAYS} ticks={['1', '10', '100', '1000']} />
      {(directed || changing) && (
        <div class="signs">
          {directed && <span>› sends to</span>}
          {changing && <span>┄ in use part of the time</span>}
        </div>
      )}
      {live && (
        <div class="signs">
          {!asynchronous && <span>▶ waits for</span>}
          <span>
            <i /> straggler
          </span>
        </div>
      )}
    </div>
  );
}
