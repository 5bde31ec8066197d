import { Cluster } from './cluster.js';
import { eventually } from './processes.js';
import { freePort, startProxy } from './proxy.js';

/** A cluster whose every connection passes through a proxy, so that a test can break it. */
export class FragileCluster extends Cluster {
  /** By node: the way in for its neighbours, and its way to the orchestrator. */
  proxies = new Map();

  static async start(count, options) {
    const cluster = new FragileCluster(options);
    await cluster.startOrchestrator();
    for (let k = 0; k < count; k++) {
      cluster.proxies.set(String(k), {
        link: await startProxy(),
        control: await startProxy(Number(cluster.port)),
      });
      await cluster.revive(String(k));
    }
    await cluster.registered(count);
    return cluster;
  }

  /** Starts a node, on another port if some connection has taken the first in the meantime. */
  async revive(name) {
    const { link, control } = this.proxies.get(name);
    link.target = await freePort();
    const through = [
      '--orchestrator',
      `http://127.0.0.1:${control.port}`,
      '--advertise',
      `127.0.0.1:${link.port}`,
    ];
    const node = this.startNode(name, [...through, '--port', link.target, '--token', this.token]);
    node.ended.then(({ stderr }) => /EADDRINUSE/.test(stderr) && this.revive(name));
  }

  async restartOrchestrator(signal, whileDown) {
    await this.orchestrator.stop(signal);
    await whileDown?.();
    await eventually(
      () => this.startOrchestrator().then(() => true),
      'the orchestrator to start again',
    );
  }

  async stop() {
    await super.stop();
    for (const { link, control } of this.proxies.values())
      for (const proxy of [link, control]) proxy.close();
  }
}
