import { join } from 'node:path';
import { Cluster } from '../support/cluster.js';
import { eventually, launch, root, sleep, written } from '../support/processes.js';
import { freePort } from '../support/proxy.js';

export const chart = join(root, 'deploy/chart');
const TIMEOUT = '--timeout=8m';

export async function output(command, args, input) {
  const { child, ended } = launch(command, args, { cwd: root });
  child.stdin.end(input);
  const { status, stdout, stderr } = await ended;
  if (status !== 0) throw new Error(`${command} ${args.join(' ')}: ${stderr}`);
  return stdout;
}

/** A namespace of its own in kubectl's current cluster, which admits only restricted pods. */
export class Namespace {
  closed = false;

  constructor(suffix) {
    this.name = `peergrad-test-${process.pid}-${suffix}`;
  }

  async create() {
    await this.kubectl(`create namespace ${this.name}`);
    await this.kubectl(
      `label namespace ${this.name} pod-security.kubernetes.io/enforce=restricted`,
    );
    await eventually(() => this.kubectl('get serviceaccount default'));
  }

  /** `args` is a list, or words with spaces between. */
  kubectl(args, input) {
    const words = Array.isArray(args) ? args : args.split(' ');
    return output('kubectl', ['--namespace', this.name, ...words], input);
  }

  async get(what) {
    return JSON.parse(await this.kubectl(`get ${what} --output json`));
  }

  apply(manifest) {
    const text = typeof manifest === 'string' ? manifest : JSON.stringify(manifest);
    return this.kubectl('apply --filename -', text);
  }

  /** `verb` is install or upgrade. */
  helm(verb, release, values, { from = chart, wait = true } = {}) {
    const file = values ? ['--values', written('values.json', values)] : [];
    const more = ['--namespace', this.name, ...(wait ? ['--wait', TIMEOUT] : []), ...file];
    return output('helm', [verb, release, from, ...more]);
  }

  rolledOut(statefulSet) {
    return this.kubectl(`rollout status statefulset/${statefulSet} ${TIMEOUT}`);
  }

  async token(secret) {
    return atob((await this.get(`secret ${secret}`)).data.token);
  }

  /** The REST API behind a Service. A forwarded port ends with its pod, so it is opened again. */
  async connect(service, token) {
    const port = await freePort();
    const forward = async () => {
      for (; !this.closed; await sleep(500))
        await this.kubectl(`port-forward service/${service} ${port}:8080`).catch(() => {});
    };
    void forward();
    const api = Object.assign(new Cluster(), { url: `http://127.0.0.1:${port}`, token });
    await eventually(() => api.get('/healthz'), service);
    return api;
  }

  /** What explains a failure. */
  async describe() {
    const events = await this.kubectl('get events --field-selector type=Warning');
    return `${await this.kubectl('get pods')}\n${events}`;
  }

  delete() {
    this.closed = true;
    return this.kubectl(`delete namespace ${this.name} --wait=false`);
  }
}
