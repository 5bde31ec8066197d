import type { Measurement } from '../core/measurement/measurement.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from './codec.js';

export const measurementToWire = ({
  values,
  logged,
  iterates,
}: Measurement): wire.IMeasurement => ({
  values: bytesOf(values),
  logged,
  iterates: iterates && bytesOf(iterates),
});

export const measurementFromWire = ({
  values,
  logged,
  iterates,
}: wire.IMeasurement): Measurement => ({
  values: numbersOf(values!),
  logged: logged!,
  iterates: iterates ? numbersOf(iterates) : undefined,
});
