// npm run bench [-- PART …]. BENCH_REPEATS sets how often each contender takes its turn.
import { cpus } from 'node:os';
import { asynchrony } from './asynchrony.js';
import { compression } from './compression.js';
import { coverage } from './coverage.js';
import { mlp, sparse } from './models.js';
import * as network from './network.js';
import { overload } from './overload.js';
import { release } from './release.js';
import { agents, dimension, nodes, soak } from './scale.js';
import { simulator, theory } from './simulation.js';

const { rounds, order, trials, delay, startup, memory } = network;
const usual = {
  rounds,
  order,
  trials,
  simulator,
  delay,
  startup,
  memory,
  theory,
  agents,
  overload,
};
const all = {
  ...usual,
  asynchrony,
  nodes,
  dimension,
  compression,
  mlp,
  sparse,
  soak,
  release,
  coverage,
};
const asked = process.argv.splice(2);
if (asked.some((part) => !all[part])) {
  console.error(`The parts are ${Object.keys(all).join(', ')}.`);
  process.exit(2);
}

console.log(`Node.js ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
for (const part of asked.length > 0 ? asked : Object.keys(usual)) await all[part]();
