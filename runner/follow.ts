/** Makes a run repeat the one that a record describes. */
import { inflateSync } from 'node:zlib';
import { sameRows } from '../formats/agent-data/queries.js';
import { hasIncarnations, lastIteration } from '../core/agent/settings.js';
import { InputError } from '../core/errors.js';
import { compressionOf } from '../core/transforms/compress.js';
import { setLength } from './endings.js';
import type { RunRecord } from './record.js';
import type { Run } from './run.js';

function unpacked(text: string | undefined, mostBytes: number, what: string): Uint8Array {
  try {
    return new Uint8Array(
      inflateSync(Buffer.from(text!, 'base64'), { maxOutputLength: mostBytes + 1 }),
    );
  } catch {
    throw damaged(what);
  }
}

const damaged = (what: string) => new InputError(`the record of ${what} is damaged.`);

/** Gives from `fewest` to `most` integers. */
function integersIn(text: string | undefined, [fewest, most]: number[], what: string): Uint16Array {
  const { buffer, length } = unpacked(text, 2 * most, what);
  if (length % 2 !== 0 || length < 2 * fewest) throw damaged(what);
  return new Uint16Array(buffer);
}

function followIncarnations(run: Run, { absence, events }: RunRecord): void {
  const { settings, neighbourhoods } = run;
  const { lives, samples } = absence ?? {};
  const whole = [lives, samples?.[0]?.lives].every((it) => it?.length === neighbourhoods.length);
  if (!whole || samples!.length > settings.samples.length) throw damaged('who was absent when');
  run.incarnations = lives;
  run.recordedAbsence = absence;
  for (const { index: agent, name } of settings.times ? neighbourhoods : [])
    for (const incarnation of lives![agent].keys()) {
      const bytes = unpacked(
        events?.[agent]?.[incarnation],
        settings.logLimit!,
        `agent ${name}'s events`,
      );
      run.logs.add({ agent, incarnation, offset: 0, bytes });
    }
}

function followStaleness(run: Run, record: RunRecord): void {
  const { settings, neighbourhoods } = run;
  const { samples, exchanges, algorithm } = settings;
  run.recordedAges = neighbourhoods.map(({ name, neighbours }, k) => {
    const what = `agent ${name}'s messages`;
    // Under a budget, each agent has as many as it made.
    const entries = [settings.budgetMs ? 0 : record.iterations, lastIteration(settings)].map(
      (it) => it * exchanges * neighbours.length,
    );
    const ages = integersIn(record.ages?.[k], entries, what);
    if (ages.some((age) => age > algorithm.maxStaleness)) throw damaged(what);
    return ages;
  });
  const { length } = neighbourhoods;
  const what = 'how far agents were ahead';
  const leads = record.leads ? integersIn(record.leads, [0, samples.length * length], what) : [];
  run.recordedLeads = Array.from({ length: Math.floor(leads.length / length) }, (_, i) => [
    ...leads.slice(i * length, (i + 1) * length),
  ]);
  if (run.recordedLeads.some((own, i) => own.some((lead) => i + lead >= samples.length)))
    throw damaged(what);
}

function followLength(run: Run, { spacing, iterations, outOfTime }: RunRecord): void {
  const { settings } = run;
  if (settings.budgetMs && spacing !== 'open') return setLength(run, iterations);
  settings.budgetMs &&= Infinity;
  run.setSampling(spacing);
  if (!outOfTime) return run.endAt(iterations);
  run.recordedEnd = settings.samples.indexOf(iterations);
  if (run.recordedEnd < 0) throw damaged('where the run ended');
}

export function follow(run: Run, record: RunRecord): void {
  const { settings, neighbourhoods, prepared, plan } = run;
  const changed = neighbourhoods.find(
    (_, k) => !sameRows(prepared.setup.fingerprints?.[k], record.fingerprints?.[k]),
  );
  if (changed) {
    throw new InputError(
      `the data of agent ${changed.name} is not what the recorded run read.`,
      'data.path',
    );
  }
  followLength(run, record);
  const compression = compressionOf(settings);
  if (compression && record.consensusStep) compression.consensusStep = record.consensusStep;
  if (hasIncarnations(settings)) followIncarnations(run, record);
  if (plan.algorithm.maxStaleness > 0) followStaleness(run, record);
}
