import type { Measurement } from '../core/measurement/measurement.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from './codec.js';

export const measurementToWire = ({
  values,
  logged,
  iterates,
  made,
}: Measurement): wire.IMeasurement => ({
  values: bytesOf(values),
  logged,
  iterates: iterates && bytesOf(iterates),
  made,
});

export const measurementFromWire = ({
  values,
  logged,
  iterates,
  made,
}: wire.IMeasurement): Measurement => ({
  values: numbersOf(values!),
  logged: logged!,
  iterates: iterates ? numbersOf(iterates) : undefined,
  made: made ?? 0,
});
