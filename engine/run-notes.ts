import { stepAt } from '../core/experiment/step.js';
import { isStream } from '../core/experiment/types.js';
import type { RunResult } from '../core/result.js';
import { counted, listed } from '../core/text.js';
import { PLATFORM } from '../runtime/package.js';
import type { Findings } from './findings.js';
import { VECTOR_BUDGET, type Run } from './run.js';

/** Staleness "sat at its bound" if this share of messages was as old as allowed. */
const MOSTLY = 0.4;

/** What a reader of the summary should know about a run. */
export function notesOn(
  { settings, subject }: Run,
  result: RunResult,
  findings: Findings,
): string[] {
  const { dropped = 0, stoppedAt = [], cold } = findings;
  const { algorithm, trials, horizon } = settings;
  const { maxStaleness } = algorithm;
  const { atBound } = result.staleness;
  const delayed = result.links.some(({ askedMs, lost }) => askedMs > 0 || lost > 0);
  const step = stepAt(algorithm.stepSize, 0, horizon);
  const platforms = new Set([PLATFORM, ...result.agents.flatMap(({ platform }) => platform ?? [])]);
  const furthest = stoppedAt.reduce((most, { iteration }) => Math.max(most, iteration), 0);
  const notes = [
    furthest > result.iterations.at(-1)! &&
      `Some agents had come as far as iteration ${furthest.toLocaleString('en-US')}. The last sample and the model take each where it stopped.`,
    cold &&
      (isStream(subject.experiment.data)
        ? "The first run waits for the stream's rows and later ones read their record, so their seconds do not compare."
        : "The nodes' warm-up was too short to bring them to full speed, so earlier runs may show more seconds than later ones."),
    platforms.size > 1 &&
      `It ran on ${listed([...platforms])}. Equal bits are promised only on one platform and architecture.`,
    delayed &&
      maxStaleness === 0 &&
      `${algorithm.linkDelay ? 'Under linkDelay' : 'In lock-step'} a delay changes only the time, never the iterates.`,
    maxStaleness > 0 &&
      atBound >= MOSTLY &&
      `Staleness sat at its bound of ${maxStaleness} for ${Math.round(100 * atBound)}% of messages: agents with ` +
        'nothing to wait for race to it. Set network.computeMs to give them a pace, so that link delay shapes it.',
    maxStaleness > 0 &&
      trials > 1 &&
      'Trials travel in one message, so they shared one delay history. linkDelay draws one for each.',
    result.oscillating &&
      "The iterates oscillate along the domain's boundary: the step is too large for the delay. " +
        `Try a smaller one, such as stepSize: ${Number((step / 4).toPrecision(2))}.`,
    subject.experiment.domain &&
      !settings.domain &&
      'It does not project, so the domain does not apply.',
    subject.experiment.proximity &&
      !settings.regret &&
      'It is not an online algorithm, so proximity does not apply.',
    dropped > 0 &&
      `Dropped ${counted(dropped, 'row')} of the stream with a missing or unreadable cell.`,
    result.predictedMsd &&
      result.predictedMsd.length < result.iterations.length &&
      'The prediction ends early, where it overflows or would take too long.',
    !settings.vectors &&
      `The centroid split is left out: it would take more than ${VECTOR_BUDGET.toLocaleString('en-US')} numbers from the agents.`,
  ];
  return [...subject.warnings, ...notes.filter((note) => typeof note === 'string')];
}
