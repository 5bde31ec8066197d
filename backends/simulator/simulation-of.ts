import { hasTimeout } from '../../core/agent/settings.js';
import { AbsenceReplay } from './absence-replay.js';
import { EventReplay } from './event-replay.js';
import { LookaheadSimulation } from './lookahead-simulation.js';
import { Simulation, type SimulationParts } from './simulation.js';

export function simulationOf(parts: SimulationParts): Simulation {
  const { logs, absence, settings } = parts.run;
  if (absence) return new (logs ? EventReplay : AbsenceReplay)(parts);
  const looksAhead = settings.times && !hasTimeout(settings) && !parts.objectives[0].data.stream;
  return new (looksAhead ? LookaheadSimulation : Simulation)(parts);
}
