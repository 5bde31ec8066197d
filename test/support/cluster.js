import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, peergrad, scratch, start, written } from './processes.js';

const ENDED = ['completed', 'failed', 'cancelled'];

/** A real orchestrator and real nodes on loopback, each with its own state folder. */
export class Cluster {
  folder = scratch();
  nodes = new Map();
  port = 0;

  constructor({ token, orchestratorArgs = [], nodeArgs = [] } = {}) {
    const shared = token ? ['--token', token] : [];
    Object.assign(this, {
      token,
      orchestratorArgs: [...shared, ...orchestratorArgs],
      nodeArgs: [...shared, ...nodeArgs],
    });
  }

  /** `nodes` is a count, which names them "0", "1", …, or a list of names. */
  static async start(nodes, options) {
    const cluster = new Cluster(options);
    await cluster.startOrchestrator();
    const names = Array.isArray(nodes) ? nodes : Array.from({ length: nodes }, (_, k) => String(k));
    for (const name of names) cluster.startNode(name);
    await cluster.registered(names.length);
    return cluster;
  }

  /** Again after a stop, it takes the same port and state. */
  async startOrchestrator(options) {
    const args = [
      '--port',
      this.port,
      '--state-dir',
      join(this.folder, 'orchestrator'),
      ...this.orchestratorArgs,
    ];
    const started = (this.orchestrator = start(['orchestrator', ...args], options));
    const banner = () => /Dashboard: ((https?:\/\/[^/]+:(\d+))\S*)\n/.exec(started.stdout);
    await eventually(() => banner() || started.child.exitCode !== null, 'the orchestrator');
    if (!banner()) throw new Error(`the orchestrator did not start: ${started.stderr}`);
    [, this.link, this.url, this.port] = banner();
    this.token ??= /#token=(\w+)/.exec(this.link)?.[1];
  }

  stateOf(name) {
    return join(this.folder, `node-${encodeURIComponent(name)}`);
  }

  checkpointsOf(name) {
    const folder = join(this.stateOf(name), 'checkpoints');
    return readdirSync(folder, { recursive: true })
      .filter((it) => it.endsWith('.checkpoint'))
      .map((it) => join(folder, it));
  }

  /** A run does not wait for the disk, so its progress does not show that there is a checkpoint. */
  async killOnceSaved(name) {
    await eventually(() => this.checkpointsOf(name).length > 0, `a checkpoint of node ${name}`);
    await this.nodes.get(name).stop();
  }

  /**
   * Returns once the run could go back to a checkpoint even after a kill of the orchestrator. A node
   * deletes one only when the orchestrator has stored the samples up to a later one.
   */
  async committed(name) {
    const saved = await eventually(
      () => this.checkpointsOf(name)[0],
      `a checkpoint of node ${name}`,
    );
    await eventually(
      () => !this.checkpointsOf(name).includes(saved),
      'a later checkpoint to be committed',
    );
  }

  startNode(name, more = [], options) {
    const args = ['--orchestrator', this.url, '--name', name, '--state-dir', this.stateOf(name)];
    this.nodes.set(name, start(['node', ...args, ...this.nodeArgs, ...more], options));
    return this.nodes.get(name);
  }

  registered(count) {
    const connected = async () =>
      (await this.get('/api/nodes')).filter(({ status }) => status !== 'lost');
    return eventually(async () => (await connected()).length === count, `${count} nodes`);
  }

  /** A plain object goes as JSON, a form as it is, and anything else as YAML. */
  fetch(path, method = 'GET', body, headers = {}) {
    const isJson = body?.constructor === Object || Array.isArray(body);
    return fetch(this.url + path, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(body &&
          !(body instanceof FormData) && {
            'content-type': isJson ? 'application/json' : 'application/yaml',
          }),
        ...headers,
      },
    });
  }

  async call(method, path, body) {
    const response = await this.fetch(path, method, body);
    if (!response.ok)
      throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  get(path) {
    return this.call('GET', path);
  }

  async submit(experiment) {
    return (await this.call('POST', '/api/experiments', experiment)).id;
  }

  async simulate(experiment) {
    return (await this.call('POST', '/api/experiments?simulate=true', experiment)).id;
  }

  /** The summary, once it passes the check or the experiment has ended. */
  until(id, check = () => false) {
    return eventually(async () => {
      const summary = await this.get(`/api/experiments/${id}`);
      return (check(summary) || ENDED.includes(summary.status)) && summary;
    }, `experiment ${id}`);
  }

  /** Throws if the experiment ends first, since a test that waits for this would then prove nothing. */
  async reached(id, progress) {
    const summary = await this.until(id, (it) => it.progress >= progress);
    if (summary.status !== 'running')
      throw new Error(`it is already ${summary.status}: ${summary.detail}`);
  }

  /** Changes the network of a running experiment, once the orchestrator answers. */
  change(id, fields) {
    return eventually(() => this.call('PUT', `/api/experiments/${id}/network`, fields));
  }

  /**
   * Cuts the link between agents 0 and 1, which holds a lock-step run for as long as a fault takes.
   * Give the run a slow `computeMs` and hold it early: `finish` makes up for the pace.
   */
  async holdAt(id, progress) {
    await this.reached(id, progress);
    await this.call('POST', `/api/experiments/${id}/disturbances`, { action: 'cut', link: [0, 1] });
  }

  /** Heals every link, lets the agents go at full speed, and gives the result. */
  async finish(id) {
    await this.change(id, { links: [], computeMs: 0 });
    return this.result(id);
  }

  async result(id) {
    await this.until(id);
    return this.get(`/api/experiments/${id}/result`);
  }

  /** The running run at this moment. */
  async live(id) {
    const { body } = await this.fetch(`/api/experiments/${id}/events?only=live`);
    let text = '';
    for await (const part of body.pipeThrough(new TextDecoderStream())) {
      const [, data] = /^data: (.*)\n/m.exec((text += part)) ?? [];
      if (data) return JSON.parse(data);
    }
    throw new Error('the experiment has ended');
  }

  /** What `peergrad replay` says of an experiment that has ended. It throws if that fails. */
  async replay(id, more = []) {
    const folder = scratch();
    for (const name of ['result', 'replay'])
      written(`${name}.json`, await this.get(`/api/experiments/${id}/${name}`), folder);
    const { status, stdout, stderr } = await peergrad([
      'replay',
      folder,
      '--out',
      scratch(),
      ...more,
    ]);
    if (status !== 0) throw new Error(stderr);
    return stdout;
  }

  async run(experiment) {
    return this.result(await this.submit(experiment));
  }

  async stop() {
    await Promise.all([this.orchestrator, ...this.nodes.values()].map((it) => it.stop()));
  }
}
