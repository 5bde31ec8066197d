import type { Trials } from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import type { Objective } from '../../core/objectives/objective.js';
import { LivesSimulation } from './lives.js';
import { Simulation, type Simulated } from './simulation.js';

export const simulationOf = (
  run: Simulated,
  objectives: Objective[],
  catalogue: Catalogue,
  trials: Trials,
) => new (run.absence ? LivesSimulation : Simulation)(run, objectives, catalogue, trials);
