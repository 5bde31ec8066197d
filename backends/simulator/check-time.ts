import { InputError } from '../../core/errors.js';
import { checkWork } from '../../core/experiment/check-size.js';
import { generatedDimension } from '../../core/experiment/check-data.js';
import { inSweep } from '../../core/experiment/sweep.js';
import { LIMITS, within } from '../../core/limits.js';
import { Conditions } from '../../core/network/conditions.js';
import { meanDelay } from '../../core/network/delay.js';
import { inForce, type LinkConditions } from '../../core/network/link.js';
import { meanMsOf } from '../../core/network/pace.js';
import { isLinked, measuresOnly } from '../../core/run-options.js';
import { listed } from '../../core/text.js';
import type { ExperimentPlan, RunPlan } from '../../runner/plan.js';

/** About the least that a message takes on a link. The smallest has 49 bytes. */
function messageMs({ phases }: LinkConditions, atMs: number): number {
  const { delay, loss, bandwidthMbps } = inForce(phases, atMs);
  const lost = typeof loss === 'number' ? loss : loss.rate;
  return meanDelay(delay) + lost + (bandwidthMbps ? 49 / (125 * bandwidthMbps) : 0);
}

function check({ experiment, algorithm, catalogue, graph }: RunPlan): void {
  const { seconds, iterations, network } = experiment;
  const { asynchronous, label, name } = algorithm;
  if (!asynchronous && (!seconds || iterations)) return;
  const conditions = new Conditions(network, graph);
  const waits =
    !asynchronous &&
    isLinked(experiment, algorithm, catalogue) &&
    !measuresOnly(experiment, algorithm, catalogue);
  const agents = graph.agents.map((_, k) => {
    const own = conditions.of(k, waits);
    return catalogue.algorithm(name).hub ? { ...own, links: [conditions.withHub(k)] } : own;
  });
  const budgetMs = 1000 * (seconds ?? 0);
  const moments = agents[0].pace.map(({ atMs }) => atMs).filter((it) => !seconds || it < budgetMs);
  let expected = 0;
  moments.forEach((atMs, i) => {
    const spanMs = Math.min(budgetMs, moments[i + 1] ?? budgetMs) - atMs;
    if (moments[i + 1] === atMs) return;
    const times = agents.map(({ pace, links }) =>
      links.reduce(
        (ms, link) => Math.max(ms, messageMs(link, atMs)),
        meanMsOf(inForce(pace, atMs).computeMs),
      ),
    );
    const instant = graph.agents.filter((_, k) => times[k] === 0);
    const from = atMs > 0 ? ` from ${atMs} ms on` : '';
    if (instant.length === agents.length)
      throw new InputError(
        `nothing in ${label} takes time${from}, so a simulation's clock would stand still. Give iterations a duration, as in computeMs: 1${waits ? ', or set network.delay' : ''}.`,
        'network.computeMs',
      );
    if (asynchronous && instant.length > 0)
      throw new InputError(
        `the iterations of agent ${listed(instant)} take no time${from}, so a simulation of ${label} would never get past them. Give every agent a duration, as in default: 1.`,
        'network.computeMs',
      );
    const paceMs = times.reduce((a, b) => (asynchronous ? Math.min(a, b) : Math.max(a, b)));
    expected += Math.max(0, spanMs) / paceMs;
  });
  within(expected, LIMITS.iterations, "an agent's count of iterations in that time", 'seconds');
  checkWork(experiment, generatedDimension(experiment, catalogue) ?? 1, expected, 'seconds');
}

/** Refuses a run that only the clock can end, unless a virtual clock would get there. */
export function checkVirtualTime({ runPlans }: ExperimentPlan): void {
  for (const plan of runPlans) {
    try {
      check(plan);
    } catch (error) {
      throw inSweep(plan, error);
    }
  }
}
