import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { messageOf } from '../core/errors.js';
import type { Result } from '../core/result.js';
import { plain } from '../core/text.js';
import type { OwnCertificate } from '../orchestrator/certificate.js';
import { startOrchestrator, type Orchestrator } from '../orchestrator/index.js';
import { SMALL_EXPERIMENT } from '../orchestrator/rest/schemas.js';
import { readSubmission } from '../orchestrator/submission.js';
import { summaryText } from '../report/summary.js';
import { isWildcard } from '../system/http.js';
import { packagePath } from '../system/package.js';
import { loadCatalogue } from '../system/plugins.js';
import { tokenFileOf, wasMade } from '../system/token.js';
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

/** Whether standard output goes to a log that others may read. A desktop's terminals inherit systemd's variables. */
function isLogged(): boolean {
  const { INVOCATION_ID, JOURNAL_STREAM, KUBERNETES_SERVICE_HOST } = process.env;
  const underSystemd = Boolean(INVOCATION_ID || JOURNAL_STREAM) && !process.stdout.isTTY;
  return underSystemd || Boolean(KUBERNETES_SERVICE_HOST);
}

function certificateLines({ file, fingerprint }: OwnCertificate, host: string): string[] {
  return [
    ...(isWildcard(host)
      ? ["From another machine, put this one's name or address in place of 127.0.0.1."]
      : []),
    '',
    `It made its own certificate, ${plain(file)}, so a browser warns of it.`,
    'Go on only if the browser shows this SHA-256 fingerprint:',
    `  ${fingerprint}`,
    'The curl lines verify it by --pinnedpubkey. Nodes and --url need only the token.',
  ];
}

/** Standard output often ends up in a log, so a token that the user supplied is never shown. */
function printerOf({ url, token, certificate }: Orchestrator, options: Options) {
  const shown = !options.token && wasMade(token) && !isLogged() ? token : undefined;
  const header = `-H "Authorization: Bearer ${shown ?? '$PEERGRAD_TOKEN'}"`;
  // With -k, curl asks for no authority, but still refuses any other key than the pinned one.
  const pinned = certificate ? ['-k --pinnedpubkey', quoted(certificate.pin)] : [];
  const curl = (path: string, ...more: string[]) =>
    ['curl -s', ...pinned, header, ...more, quoted(url + path)].join(' ');
  const given = process.env.KUBERNETES_SERVICE_HOST
    ? "the one in the Secret that sets this pod's PEERGRAD_TOKEN (helm get notes shows how to read it)"
    : 'the one that you gave by PEERGRAD_TOKEN or --token';
  const hidden = options.token ? given : `the one in ${plain(resolve(tokenFileOf(options)))}`;
  const greet = () =>
    print(
      `Dashboard: ${url}/${shown ? `#token=${shown}` : ''}`,
      `REST API:  ${url}/docs`,
      shown
        ? `Token:     ${shown}`
        : `Sign in with your token, ${hidden}. These lines take it from PEERGRAD_TOKEN.`,
      ...(certificate ? certificateLines(certificate, options.host) : []),
      '',
      curl('/api/nodes'),
      curl(
        '/api/experiments',
        "-H 'Content-Type: application/json' -d",
        quoted(JSON.stringify(SMALL_EXPERIMENT)),
      ),
      curl('/api/experiments'),
    );
  return { curl, greet };
}

async function firstRun(
  { queue }: Orchestrator,
  { curl, greet }: ReturnType<typeof printerOf>,
): Promise<void> {
  const jobs = [];
  for (const [name, report] of Object.entries(FIRST_EXAMPLES)) {
    const text = await readFile(packagePath(`examples/${name}.yaml`), 'utf8');
    jobs.push({ job: await queue.submit(await readSubmission({ text, files: [] })), name, report });
  }
  for (const { job, name, report } of jobs) {
    while (!job.ended) await once(job, 'changed');
    const result = queue.document(job.id, 'result');
    if (!result) continue;
    const path = `/api/experiments/${job.id}`;
    print(
      summaryText((await json(result)) as Result),
      curl(`${path}/reports/${report}?format=csv`),
      curl(`${path}/report.html`, `-o ${name}.html`),
    );
  }
  greet();
}

export async function orchestrator(options: Options): Promise<void> {
  const signal = stopSignal();
  const logger = loggerOf('orchestrator', options);
  const catalogue = await loadCatalogue(options.plugin);
  const server = await startOrchestrator({ ...options, tls: tlsOf(options), catalogue, logger });
  showHealth(options, () => true);
  const printer = printerOf(server, options);
  printer.greet();
  if (options.firstRun && server.queue.summaries().length === 0) {
    firstRun(server, printer).catch((error) =>
      logger.error({ error: messageOf(error) }, 'the first run failed'),
    );
  }
  if (!signal.aborted) await once(signal, 'abort');
  await server.close();
  logger.info('stopped');
}
