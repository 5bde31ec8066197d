// What the lecture and the talk claim, and how each claim is judged from the examples' results.

export const EXAMPLES = {
  lecture: ['baseline', 'small-step', 'homogeneous', 'dense', 'incremental', 'stability', 'gain'],
  talk: ['growth', 'uav', 'uav-wide'],
};

const runOf = ({ runs }, label) => runs.find((run) => run.label === label);
const decibels = (x) => 10 * Math.log10(x);
const level = (result, label) => decibels(runOf(result, label).steadyState.msd);
const dB = (x) => `${x.toFixed(1)} dB`;
const last = (result, label, curve) => runOf(result, label)[curve].at(-1);
const whole = (x) => Math.round(x).toLocaleString('en-US');

/** From the best to the worst of the three families that the lecture plots. */
function spread(result) {
  const levels = ['diffusion', 'exact-diffusion', 'aug-dgm'].map((label) => level(result, label));
  return Math.max(...levels) - Math.min(...levels);
}

const lecture = [
  {
    claim: 'On unlike data and a sparse graph, bias correction lowers the MSD',
    judge({ baseline }) {
      const [plain, exact, tracking] = ['diffusion', 'exact-diffusion', 'aug-dgm'].map((it) =>
        level(baseline, it),
      );
      const measured = `diffusion ${dB(plain)}, Exact diffusion ${dB(exact)}, Aug-DGM ${dB(tracking)}`;
      return { holds: Math.max(exact, tracking) < plain - 1, measured };
    },
  },
  {
    claim: 'Observation 1: at a small step the algorithms perform alike',
    judge({ baseline, 'small-step': small }) {
      const measured = `they span ${dB(spread(baseline))} at μ = 0.01 and ${dB(spread(small))} at μ = 0.001`;
      return { holds: spread(small) < Math.min(1.5, spread(baseline) / 2), measured };
    },
  },
  {
    claim: 'Observation 2: heterogeneity amplifies the difference',
    judge({ baseline, homogeneous }) {
      const [unlike, alike] = [baseline, homogeneous].map(
        (it) => level(it, 'diffusion') - level(it, 'aug-dgm'),
      );
      const measured = `Aug-DGM gains ${dB(unlike)} on diffusion with unlike models and ${dB(alike)} with one`;
      return { holds: alike < unlike / 2, measured };
    },
  },
  {
    claim: 'Observation 3: a dense graph reduces the difference',
    judge({ baseline, dense }) {
      const measured = `they span ${dB(spread(baseline))} at p = 0.1 and ${dB(spread(dense))} at p = 0.5`;
      return { holds: spread(dense) < spread(baseline) / 2, measured };
    },
  },
  {
    claim: 'Observation 4: the incremental variant has less variance',
    judge({ incremental }) {
      const [dgd, diffusion] = ['dgd', 'diffusion'].map((it) => runOf(incremental, it).steadyState);
      const measured = `DGD ${dB(decibels(dgd.msd))}, diffusion ${dB(decibels(diffusion.msd))}`;
      return { holds: diffusion.high < dgd.low, measured };
    },
  },
  {
    claim: 'The incremental variant is stable at a step where DGD is not',
    judge({ stability }) {
      const { msd } = runOf(stability, 'dgd');
      const [start, peak, calm] = [
        decibels(msd[0]),
        decibels(Math.max(...msd)),
        level(stability, 'diffusion'),
      ];
      const measured = `from ${dB(start)}, DGD rises as far as ${dB(peak)} and diffusion settles at ${dB(calm)}`;
      return { holds: peak > start + 50 && calm < start - 15, measured };
    },
  },
  {
    claim: 'With one model and a small step, K agents gain K-fold on a lone one',
    judge({ gain }) {
      const [alone, together, central] = ['non-cooperative', 'diffusion', 'centralized'].map((it) =>
        level(gain, it),
      );
      const ideal = decibels(gain.graph.agents.length);
      const measured = `diffusion gains ${dB(alone - together)} and the hub ${dB(alone - central)}; K is ${dB(ideal)}`;
      return { holds: Math.abs(alone - together - ideal) < 1, measured };
    },
  },
];

const talk = [
  {
    claim: 'Regret grows no faster than T^½, and discrepancy than T^¾',
    judge({ growth }) {
      const [{ regretExponent: regret, discrepancyExponent: discrepancy }] = growth.growth;
      const measured = `exponents ${regret.toFixed(2)} and ${discrepancy.toFixed(2)}`;
      return { holds: regret <= 0.5 && discrepancy <= 0.75, measured };
    },
  },
  {
    claim: 'Cameras that cooperate learn where the target is',
    judge({ uav }) {
      const [together, alone] = ['asynchronous', 'alone'].map((it) =>
        last(uav, it, 'distanceToTruth'),
      );
      return {
        holds: together < alone / 10,
        measured: `${together.toFixed(2)} m off, against ${alone.toFixed(1)} m alone`,
      };
    },
  },
  {
    claim: 'Asynchrony costs little regret',
    judge({ uav }) {
      const [late, prompt] = ['asynchronous', 'synchronous'].map((it) => last(uav, it, 'regret'));
      return {
        holds: late < 1.5 * prompt,
        measured: `${whole(late)}, against ${whole(prompt)} in lock-step`,
      };
    },
  },
  ...Object.entries({ uav: 'narrow', 'uav-wide': 'wide' }).map(([scene, loops]) => ({
    claim: `Cooperation gives a smaller regret than learning alone, on ${loops} loops`,
    judge({ [scene]: result }) {
      const [late, prompt, alone] = ['asynchronous', 'synchronous', 'alone'].map((it) =>
        last(result, it, 'regret'),
      );
      return {
        holds: Math.max(late, prompt) < alone,
        measured: `${whole(late)}, and ${whole(prompt)} in lock-step, against ${whole(alone)} alone`,
      };
    },
  })),
];

export const CLAIMS = { lecture, talk };
