import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { messageOf } from '../core/errors.js';
import { parseExperimentText } from '../formats/experiment-text.js';
import { startOrchestrator, type Orchestrator } from '../orchestrator/index.js';
import { SMALL_EXPERIMENT } from '../orchestrator/rest/schemas.js';
import { summaryText } from '../report/summary.js';
import { packagePath } from '../runtime/package.js';
import { loadCatalogue } from '../runtime/plugins.js';
import { stopSignal } from './options.js';
import { loggerOf, showHealth, tlsOf, type ServerOptions } from './server.js';

interface Options extends ServerOptions {
  host: string;
  port: number;
  stateDir: string;
  firstRun?: boolean;
}

const FIRST_EXAMPLES = { consensus: 'msd', 'saddle-point': 'regret' };

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
const print = (...lines: string[]) => process.stdout.write(`${lines.join('\n')}\n\n`);

function curl({ url, token }: Orchestrator, path: string, ...more: string[]): string {
  const header = token ? ['-H', quoted(`Authorization: Bearer ${token}`)] : [];
  return ['curl -s', ...header, ...more, quoted(url + path)].join(' ');
}

/** For people, on standard output. The JSON log never holds the token. */
function greet(server: Orchestrator): void {
  const { url, token } = server;
  print(
    `Dashboard: ${url}/${token ? `#token=${encodeURIComponent(token)}` : ''}`,
    `REST API:  ${url}/docs`,
    ...(token ? [`Token:     ${token}`] : []),
    '',
    curl(server, '/api/nodes'),
    curl(
      server,
      '/api/experiments',
      "-H 'Content-Type: application/json' -d",
      quoted(JSON.stringify(SMALL_EXPERIMENT)),
    ),
    curl(server, '/api/experiments'),
  );
}

async function firstRun(server: Orchestrator): Promise<void> {
  const jobs = [];
  for (const [name, report] of Object.entries(FIRST_EXAMPLES)) {
    const text = await readFile(packagePath(`examples/${name}.yaml`), 'utf8');
    jobs.push({ job: await server.queue.submit(parseExperimentText(text, name)), name, report });
  }
  for (const { job, name, report } of jobs) {
    while (!job.documents) await once(job, 'changed');
    if (!job.documents.result) continue;
    const path = `/api/experiments/${job.id}`;
    print(
      summaryText(JSON.parse(job.documents.result)),
      curl(server, `${path}/reports/${report}?format=csv`),
      curl(server, `${path}/report.html`, `-o ${name}.html`),
    );
  }
  greet(server);
}

export async function orchestrator(options: Options): Promise<void> {
  const signal = stopSignal();
  const logger = loggerOf('orchestrator', options);
  const catalogue = await loadCatalogue(options.plugin);
  const server = await startOrchestrator({ ...options, tls: tlsOf(options), catalogue, logger });
  showHealth(options, () => true);
  greet(server);
  if (options.firstRun && server.queue.summaries().length === 0) {
    firstRun(server).catch((error) =>
      logger.error({ error: messageOf(error) }, 'the first run failed'),
    );
  }
  if (!signal.aborted) await once(signal, 'abort');
  await server.close();
  logger.info('stopped');
}
