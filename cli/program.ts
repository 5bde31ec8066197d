/** The commands and their options. Each command's code is loaded only when it is called. */
import { hostname } from 'node:os';
import { delimiter } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { plain } from '../core/text.js';
import { VERSION } from '../system/package.js';

function checked<T>(parse: (text: string) => T, sound: (value: T) => boolean, needs: string) {
  return (text: string) => {
    const value = parse(text);
    if (text.trim() === '' || !sound(value)) throw new InvalidArgumentError(`Give ${needs}.`);
    return value;
  };
}

const between = (least: number, most: number) =>
  checked(
    Number,
    (n) => Number.isInteger(n) && n >= least && n <= most,
    `a whole number from ${least} to ${most}`,
  );
const url = checked(
  String,
  (it) => /^https?:\/\//.test(it) && URL.canParse(it),
  'a URL such as http://HOST:8080',
);
/** Commander would repeat a value that it refuses. */
function token(text: string): string {
  if (/^[!-~]+$/.test(text.trim())) return text.trim();
  throw new InputError(
    'the token of --token or PEERGRAD_TOKEN must be printable ASCII with no spaces.',
  );
}
const gather = (value: string, earlier: string[] = []) => [...earlier, value];

/** An option that is also a variable: --state-dir is PEERGRAD_STATE_DIR. */
function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`PEERGRAD_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

/** Commander turns a switch on for any value of its variable, even "false". */
function readSwitches(command: Command): void {
  for (const option of command.options) {
    const key = option.attributeName();
    if (!option.isBoolean() || command.getOptionValueSource(key) !== 'env') continue;
    const text = process.env[option.envVar!]!.trim();
    if (/^(false|0|no|off)$/i.test(text)) command.setOptionValue(key, false);
    else if (!/^(true|1|yes|on)$/i.test(text))
      throw new InputError(`${option.envVar} must be true or false, not "${text}".`);
  }
}

const plugin = () =>
  setting(
    '--plugin <file>',
    'add an algorithm, cost, data source or metric; a folder adds all in it; may repeat',
  ).argParser((paths, earlier: string[] = []) => [...earlier, ...paths.split(delimiter)]);
const tlsCa = () => setting('--tls-ca <file>', 'the certificate authority to trust');
const plainHttp = () =>
  setting(
    '--plain-http',
    'allow connections without TLS beyond this machine, as behind a proxy or on a private network',
  );
const out = () =>
  new Option('--out <dir>', 'where to write the result (default: results/NAME-TIME)');
const threads = () =>
  new Option('--threads <n>', "the simulator's (default: one for each core)").argParser(
    between(1, 256),
  );

export const program = new Command('peergrad')
  .description('Decentralized optimization and online learning on a real network.')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(text.split('\n').map(plain).join('\n')) })
  .hook('preAction', (_, command) => readSwitches(command))
  .exitOverride();

const onFile = (name: string, description: string) =>
  program
    .command(name)
    .description(description)
    .argument('<file>', 'the experiment, in YAML or JSON')
    .option('--set <a.b=VALUE>', 'override a field; may repeat', gather)
    .addOption(plugin());

const onExperiment = (name: string, description: string) =>
  onFile(name, description)
    .option('--url <url>', 'use an orchestrator that is already running', url)
    .addOption(
      setting(
        '--token <token>',
        "that orchestrator's, unless it is your own on this machine",
      ).argParser(token),
    )
    .addOption(tlsCa())
    .addOption(plainHttp());

onExperiment('run', 'Run an experiment on one node process for each agent, and write its report.')
  .addOption(
    new Option('--simulate', 'the same agents with no sockets, in virtual time').conflicts('url'),
  )
  .addOption(out())
  .addOption(threads())
  .option('--state-dir <dir>', "where a live stream's rows are recorded (default: OUT/state)")
  .action(async (file, options) => (await import('./run.js')).run(file, options));

onExperiment('validate', 'Check an experiment and its files, and say what was understood.').action(
  async (file, options) => (await import('./inspect.js')).validate(file, options),
);

onExperiment('predict', 'Say what theory expects of an experiment. Nothing is run.')
  .option(
    '--target-db <dB>',
    'find the step that reaches this MSD soonest',
    checked(Number, (n) => Math.abs(n) <= 3000, 'a number of dB'),
  )
  .option('--json', 'print the curves too, as JSON')
  .action(async (file, options) => (await import('./inspect.js')).predict(file, options));

onFile(
  'tune',
  "Simulate an experiment's sweep, and write it again with each algorithm's best values.",
)
  .option(
    '--by <what>',
    'a curve, or the iterations, seconds, bytes or samples to the target (default: msd, or else loss)',
  )
  .option('--highest', "a plugin's curve is better when it is higher")
  .addOption(out())
  .addOption(threads())
  .action(async (file, options) => (await import('./tune.js')).tune(file, options));

const FORMATS = ['html', 'pdf', 'pgfplots', 'latex'];
const formats = checked(
  (text) => text.split(',').map((it) => it.trim()),
  (all) => all.every((it) => FORMATS.includes(it)),
  `some of ${FORMATS.join(', ')}, with commas between`,
);
const limits = checked(
  (text) => text.split(',').map(parseFloat),
  (ends) => ends.length === 2 && ends.every(Number.isFinite) && ends[0] < ends[1],
  'the lower and the upper end, such as -30,10',
);
const POINTS: Record<string, number> = { pt: 1, in: 72, cm: 72 / 2.54, mm: 72 / 25.4 };
const width = checked(
  (text) => Number(text.slice(0, -2)) * POINTS[text.slice(-2)],
  (points) => points >= 140 && points <= 1440,
  'a length from 5cm to 50cm, in cm, mm, in or pt',
);

program
  .command('report')
  .description('Make figures and tables from a stored result. Nothing is run.')
  .argument('<dir>', "a run's output folder, or a result.json")
  .option('--format <list>', FORMATS.join(', '), formats, ['html'])
  .option('--out <dir>', 'where to write them (default: beside the result)')
  .option('--runs <labels>', 'only these, in this order; may repeat', gather)
  .option('--where <FIELD=VALUES>', 'only the runs with these swept values; may repeat', gather)
  .option('--curve <name>', 'such as msd, loss or testAccuracy')
  .option('--x <axis>', 'iterations, seconds, bytes, samples, or a swept field')
  .addOption(new Option('--x-scale <scale>').choices(['linear', 'log']))
  .addOption(new Option('--y-scale <scale>').choices(['linear', 'log', 'db']))
  .option('--x-limits <low,high>', "in the axis's units", limits)
  .option('--y-limits <low,high>', "in the axis's units", limits)
  .option('--no-theory', 'leave out the predictions')
  .option('--width <length>', 'of the figure (default: 3.5in, and 7.17in for panels)', width)
  .option('--font <file>', "TrueType or OpenType, for the PDF's text")
  .option(
    '--name <name>',
    'of the files, without their ending',
    checked(String, (it) => /^[^/\\.][^/\\]*$/.test(it), 'a name with no folder'),
  )
  .action(async (dir, options) => (await import('./report.js')).report(dir, options));

program
  .command('replay')
  .description('Repeat a recorded run in the simulator, bit for bit.')
  .argument('<dir>', "a run's output folder")
  .addOption(out())
  .option('--data-dir <dir>', 'where its data paths start, if the files have moved')
  .option('--state-dir <dir>', "where its live streams' rows were recorded (default: DIR/state)")
  .addOption(plugin())
  .addOption(threads())
  .action(async (dir, options) => (await import('./replay.js')).replay(dir, options));

const server = (name: string, description: string) =>
  program
    .command(name)
    .description(description)
    .addOption(
      setting('--token <token>', 'the bearer token of REST calls and nodes').argParser(token),
    )
    .addOption(plugin())
    .addOption(setting('--tls-cert <file>', 'its certificate, in PEM'))
    .addOption(setting('--tls-key <file>', "that certificate's key"))
    .addOption(plainHttp())
    .addOption(setting('--health-file <file>', 'touched every second while it serves'))
    .addOption(
      setting('--log-level <level>', 'of the JSON log on standard error')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    );

server(
  'orchestrator',
  'Serve the REST API and the dashboard, and run experiments on the nodes that register.',
)
  .addOption(
    setting(
      '--host <address>',
      'to listen on; 0.0.0.0 serves other machines too, and :: adds IPv6',
    ).default('127.0.0.1'),
  )
  .addOption(
    setting('--port <port>', '0 takes any free one').argParser(between(0, 65535)).default(8080),
  )
  .addOption(
    setting('--state-dir <dir>', 'where experiments and results are kept').default('.peergrad'),
  )
  .addOption(
    setting('--token-file <file>', 'where to keep the token for nodes (default: STATE_DIR/token)'),
  )
  .addOption(setting('--data-dir <dir>', 'the only folder that its simulations read data from'))
  .addOption(
    setting(
      '--stall-timeout-ms <ms>',
      'the network.stallTimeoutMs of experiments that give none (default: 60000)',
    ).argParser(between(1000, 24 * LIMITS.delayMs)),
  )
  .addOption(
    setting('--first-run', 'on an empty store, queue two examples and print their summaries'),
  )
  .action(async (options) => (await import('./orchestrator.js')).orchestrator(options));

server('node', 'Serve as one agent, in one experiment after another.')
  .addOption(
    setting('--orchestrator <url>', 'its REST address')
      .argParser(url)
      .default('http://127.0.0.1:8080'),
  )
  .addOption(
    setting('--name <name>', 'a node named like an agent gets that agent').default(
      hostname(),
      'the host name',
    ),
  )
  .addOption(
    setting(
      '--host <address>',
      'to listen on (default: the one by which it reaches the orchestrator)',
    ),
  )
  .addOption(
    setting('--port <port>', 'for its neighbours (default: any free one)').argParser(
      between(0, 65535),
    ),
  )
  .addOption(
    setting('--advertise <host[:port]>', 'where its neighbours reach it, if not where it listens'),
  )
  .addOption(setting('--data-dir <dir>', 'the only folder that it reads data from'))
  .addOption(
    setting(
      '--state-dir <dir>',
      "for checkpoints and live streams' rows (default: under ~/.local/state/peergrad/nodes)",
    ),
  )
  .addOption(setting('--token-file <file>', 'read the token from here, and wait for it'))
  .addOption(tlsCa())
  .addOption(setting('--plain-links', 'as --plain-http, but for the links to neighbours only'))
  .action(async (options) => (await import('./node.js')).node(options));
