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
    const { experiment } = await simulate(file);
    for (const algorithm of experiment.algorithms) {
      const own = { ...experiment, algorithms: [algorithm] };
      const reached = (engine) => async () => (await engine(own)).runs[0].reached.seconds;
      const found = await alternate({ nodes: reached(run), simulator: reached(simulate) });
      say(
        `s to the target, ${example}, ${algorithm.label}`,
        `nodes ${found.of('nodes')}`,
        `simulator ${found.of('simulator')}`,
        `ratio ${found.ratio('nodes', 'simulator')}`,
      );
    }
  }
}
