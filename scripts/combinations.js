// Writes docs/combinations.md from what validation says of every algorithm with every feature, and pair of features.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Catalogue } from '../dist/core/catalogue.js';
import { InputError } from '../dist/core/errors.js';
import { planExperiment } from '../dist/runner/plan.js';

export const filepath = fileURLToPath(new URL('../docs/combinations.md', import.meta.url));
const catalogue = new Catalogue();

const rounds = { kind: 'constant', rounds: 2 };
const domain = { kind: 'ball', radius: 5 };
const proximity = { gamma: 1 };
const ring = [0, 1, 2, 3].map((k) => [k, (k + 1) % 4]);
const schedule = (kind, more) => ({ fields: { schedule: { kind, ...more } } });

/** What each adds to the algorithm's entry, or to the experiment. */
const FEATURES = {
  compress: { options: { compress: { kind: 'float32' } } },
  localSteps: { options: { localSteps: 2 } },
  momentum: { options: { momentum: 0.5 } },
  estimator: { options: { estimator: 'saga' } },
  maxStaleness: { options: { maxStaleness: 2 } },
  linkDelay: { options: { linkDelay: rounds } },
  feedbackDelay: { options: { feedbackDelay: rounds } },
  asynchronous: { options: { asynchronous: true } },
  neighbourTimeoutMs: { options: { neighbourTimeoutMs: 500 } },
  l1: { fields: { cost: { kind: 'least-squares', l1: 0.1 } } },
  domain: { fields: { domain } },
  proximity: { fields: { proximity } },
  directed: { fields: { topology: { kind: 'edges', directed: true, edges: [...ring, [0, 2]] } } },
  sequence: schedule('sequence', { edges: [ring.slice(0, 2), ring.slice(2)] }),
  gossip: schedule('gossip'),
  matching: schedule('matching'),
  'random-links': schedule('random-links', { p: 0.5 }),
  'random-agents': schedule('random-agents', { p: 0.5 }),
  drops: schedule('drops', { rate: 0.1 }),
  stream: { fields: { data: { kind: 'stream', path: 'rows.csv' } } },
};

/** Parameters that have no default. These make uda exact diffusion. */
const PARAMETERS = { uda: { combine: [0.5, 0.5], dual: [0.5, -0.5], penalty: [0] } };

/** Validation's message, or undefined if the run is accepted. No file is read. */
async function refusalOf({ name, requires }, features, force) {
  const merged = (key) => Object.assign({}, ...features.map((it) => FEATURES[it][key]));
  const experiment = {
    iterations: 10,
    seconds: 1,
    topology: { kind: 'ring', agents: 4 },
    cost: { kind: 'least-squares' },
    data: { kind: 'file', path: 'rows.csv' },
    ...(requires && { domain, proximity }),
    ...merged('fields'),
    algorithms: [{ name, stepSize: 0.01, force, ...PARAMETERS[name], ...merged('options') }],
  };
  try {
    await planExperiment(experiment, catalogue, () => {});
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.detail;
  }
}

/** The message's first sentence, without the names that its row of the table gives. */
function reasonIn(message, { name }) {
  const [first] = message.split(/\.(?: |$)/);
  return first
    .replace(new RegExp(`(^|and |since )${name} `), '$1it ')
    .replace(/^(it )?needs another algorithm, since it cannot use stale messages: /, '')
    .replace(/^(it|random-agents) needs/, 'needs')
    .replace(/, but .*|, so (it does not go with|stale ones) .*|, which \S+ cannot(?=:)/, '');
}

/** Every single feature that an algorithm is refused, and every pair of those that it is given. */
async function refusals() {
  const found = [];
  for (const algorithm of catalogue.algorithms.values()) {
    const accepts = async (...features) => {
      const message = await refusalOf(algorithm, features, false);
      if (!message) return true;
      const forced = await refusalOf(algorithm, features, true);
      const reason = reasonIn(forced ?? message, algorithm);
      found.push({ name: algorithm.name, features, reason, forcible: !forced });
      return false;
    };
    const given = [];
    for (const feature of Object.keys(FEATURES)) if (await accepts(feature)) given.push(feature);
    const isSchedule = (feature) => FEATURES[feature].fields?.schedule;
    for (const [i, a] of given.entries())
      for (const b of given.slice(i + 1)) if (!isSchedule(a) || !isSchedule(b)) await accepts(a, b);
  }
  return found;
}

/** Joins the rows that differ only in one column, which then lists all their values. */
function joined(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const rest = JSON.stringify({ ...row, [key]: null });
    groups.set(rest, { ...row, [key]: [...(groups.get(rest)?.[key] ?? []), row[key]] });
  }
  return [...groups.values()];
}

export async function page() {
  const code = (names) => names.map((it) => `\`${it}\``).join(', ');
  const rows = (await refusals())
    .sort((a, b) => a.features.length - b.features.length)
    .map(({ features, ...rest }) => ({ ...rest, first: features[0], last: features[1] }))
    .map((row) => (row.last ? row : { ...row, first: undefined, last: row.first }));
  const table = joined(joined(joined(rows, 'name'), 'last'), 'first');
  const lines = table.map(({ first, last, name, reason, forcible }) => {
    const what = first[0] ? `${code(first)} with ${code(last)}` : code(last);
    const who = name.length === catalogue.algorithms.size ? 'all' : code(name);
    return `| ${what} | ${who} | ${reason} | ${forcible ? 'runs it' : 'no'} |`;
  });
  return `# What does not go together

Validation refuses the combinations in this table before a run starts. Where the last column says so, \`force: true\` in
the algorithm's entry runs it all the same.

\`npm run combinations\` writes this page. It validates every built-in algorithm with each feature below, and with each pair
of the features that the algorithm accepts, on a table and a ring of four agents. Whatever it tries and does not list is accepted.

The features are ${code(Object.keys(FEATURES))}.
Here \`directed\` is a graph whose weights are not balanced, and \`stream\` is live data. The reasons are shortened from validation's messages.

<!-- prettier-ignore -->
| Refused | For | Why | \`force\` |
| --- | --- | --- | --- |
${lines.join('\n')}
`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(filepath, await page());
