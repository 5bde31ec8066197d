import { AbsenceReplay } from './absence-replay.js';
import { EventReplay } from './event-replay.js';
import { Simulation, type SimulationParts } from './simulation.js';

export function simulationOf(parts: SimulationParts): Simulation {
  const { logs, absence } = parts.run;
  return new (logs ? EventReplay : absence ? AbsenceReplay : Simulation)(parts);
}
