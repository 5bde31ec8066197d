// Agents that run by the clock: the simulator's speed, and how well it foretells real nodes.
import { run, simulate } from '../dist/index.js';
import { alternate, diffusion, here, say, seconds } from './measure.js';

/** A thousand agents make about a thousand iterations each. */
function million(name) {
  const experiment = diffusion({
    ...{ iterations: null, seconds: 1, topology: { kind: 'regular', agents: 1000, degree: 4 } },
    network: { delay: { kind: 'constant', ms: 2 }, computeMs: { kind: 'exponential', meanMs: 1 } },
    algorithms: [{ name, stepSize: 0.01, asynchronous: true }],
  });
  return () => seconds(() => simulate(experiment));
}

export async function asynchrony() {
  const names = ['diffusion', 'push-pull', 'ad-psgd'];
  const times = await alternate(Object.fromEntries(names.map((it) => [it, million(it)])));
  say('s for 1,000 agents, a million iterations', ...names.map((it) => `${it} ${times.of(it)}`));

  for (const example of ['straggler', 'like-agents']) {
    const file = here(`../examples/networks/${example}.yaml`);
    // An example has both runs, so every second contender reads the result of the one before.
    const latest = {};
    const reached = (name, engine, place) => async () => {
      const { runs } = latest[name] ?? (await engine(file));
      latest[name] = latest[name] ? undefined : { runs };
      return runs[place].reached.seconds;
    };
    const labels = ['lock-step', 'asynchronous'];
    const contenders = Object.entries({ nodes: run, simulator: simulate }).flatMap(
      ([name, engine]) =>
        labels.map((label, place) => [`${name} ${label}`, reached(name, engine, place)]),
    );
    const found = await alternate(Object.fromEntries(contenders));
    for (const label of labels) {
      const [real, simulated] = [`nodes ${label}`, `simulator ${label}`];
      say(
        `s to the target, ${example}, ${label}`,
        `nodes ${found.of(real)}`,
        `simulator ${found.of(simulated)}`,
        `ratio ${found.ratio(real, simulated)}`,
      );
    }
  }
}
