import { InputError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { RunSpec } from '../../core/experiment/sweep.js';
import { topologySize } from '../../core/graph/size.js';
import { sortNames } from '../../core/text.js';
import type { ExperimentPlan } from '../../runner/plan.js';

/** Each agent's node: the one named like it, or else the next in name order. */
export function placement(agents: string[], nodes: string[]): string[] {
  const [named, wanted] = [new Set(nodes), new Set(agents)];
  const rest = sortNames(nodes).filter((node) => !wanted.has(node));
  let next = 0;
  return agents.map((agent) => (named.has(agent) ? agent : rest[next++]));
}

/** The agents of the experiment's largest run. */
export const mostAgents = ({ runPlans }: ExperimentPlan) =>
  runPlans.map(({ graph }) => graph.agents).reduce((a, b) => (b.length > a.length ? b : a));

/** The nodes that an experiment will use, of those at hand. */
export const poolOf = ({ runPlans }: ExperimentPlan, nodes: string[]) => [
  ...new Set(runPlans.flatMap(({ graph }) => placement(graph.agents, nodes))),
];

export function checkFitsNodes(runs: RunSpec[]): void {
  const agents = Math.max(
    ...runs.map(({ experiment }) => topologySize(experiment.topology).agents),
  );
  if (agents <= LIMITS.nodes) return;
  const detail = `has ${agents} agents, and the limit on real nodes is ${LIMITS.nodes}. Use --simulate, or ?simulate=true over REST.`;
  throw new InputError(detail, 'topology');
}
