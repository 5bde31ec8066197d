import type { Trials } from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import type { Objective } from '../../core/objectives/objective.js';
import { LivesSimulation } from './lives.js';
import { Simulation, type Simulated } from './simulation.js';
import { canStack, StackedSimulation } from './stacked/simulation.js';

export function simulationOf(
  run: Simulated,
  objectives: Objective[],
  catalogue: Catalogue,
  trials: Trials,
) {
  if (run.absence) return new LivesSimulation(run, objectives, catalogue, trials);
  try {
    if (canStack(run, objectives, catalogue))
      return new StackedSimulation(run, objectives, catalogue, trials);
  } catch (error) {
    // WebAssembly reserves gigabytes of address space, which a batch system's limit may not allow.
    if (!(error instanceof RangeError)) throw error;
  }
  return new Simulation(run, objectives, catalogue, trials);
}
