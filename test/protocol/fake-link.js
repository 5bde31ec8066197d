/** The connections of one edge between two fake nodes, which do all that core/agent/protocol.ts allows. */
export class FakeLink {
  /** By side: the connection that it takes to be open. */
  #sockets = [];
  #current;

  constructor(cluster, agents, places) {
    // A rollback makes new nodes and links, and this one stays with the old nodes.
    this.cluster = { ...cluster };
    this.agents = agents;
    this.places = places;
    // Where one direction is far slower, credit comes late and the window fills.
    this.latencies = agents.map(() => cluster.dice.pick([0, 1, 1, 1, 5, 5, 20, 400]));
  }

  #tell(side, input) {
    this.cluster.nodes[this.agents[side]].deliver({ ...input, j: this.places[side] });
  }

  #close(side, connection) {
    if (!connection || this.#sockets[side] !== connection) return;
    this.#sockets[side] = undefined;
    this.#tell(side, { kind: 'closed' });
  }

  #open(side, connection) {
    if (connection.broken || this.#sockets[side] === connection) return;
    this.#close(side, this.#sockets[side]);
    this.#sockets[side] = connection;
    this.#tell(side, { kind: 'opened' });
  }

  /** Each side learns of the new connection in its own time, unless the run has yet to start. */
  connect(atOnce) {
    const { clock, dice, nodes } = this.cluster;
    if (this.#current || !this.agents.every((k) => nodes[k].alive)) return;
    const connection = (this.#current = { notices: [clock.ordered(), clock.ordered()] });
    for (const side of [0, 1]) {
      if (atOnce) this.#open(side, connection);
      else clock.after(dice.number(10), () => this.#open(side, connection));
    }
  }

  /** The side that ends it, if either does, hears no more of it. */
  break(by) {
    const { clock, dice } = this.cluster;
    const connection = this.#current;
    if (by !== undefined) this.#sockets[by] = undefined;
    if (!connection) return;
    connection.broken = true;
    this.#current = undefined;
    for (const side of [0, 1]) clock.after(dice.number(40), () => this.#close(side, connection));
    clock.after(dice.number(dice.pick([5, 100])), () => this.connect());
  }

  send(from, { kind, packet, notice }) {
    const { clock, dice, nodes, seen, hasIncarnations, isAsynchronous } = this.cluster;
    const connection = this.#sockets[from];
    if (!connection || connection.broken) return seen('lost frames');
    const to = 1 - from;
    const receiver = nodes[this.agents[to]];
    const arrive = (input) => {
      if (!receiver.alive) return;
      this.#open(to, connection);
      const outlives = kind === 'message' && !hasIncarnations && dice.chance(0.3);
      if (this.#sockets[to] === connection || outlives) this.#tell(to, input);
      else seen('lost frames');
    };
    const latency = () => dice.number(this.latencies[from]);
    if (kind === 'notice') {
      const copy = structuredClone(notice);
      return connection.notices[from](latency(), () => arrive({ kind, notice: copy }));
    }
    const repeats = !isAsynchronous && dice.chance(0.1);
    if (repeats) seen('repeats');
    for (const ms of repeats ? [latency(), latency() + dice.number(200)] : [latency()]) {
      const { sequence, payload, trials } = packet;
      const copy = { sequence, payload: payload.slice(), trials: trials?.slice() };
      const after = isAsynchronous ? connection.notices[from] : clock.after.bind(clock);
      after(ms, () => {
        arrive({ kind, packet: copy });
        // The agent must keep none of its driver's memory.
        copy.payload.fill(255);
      });
    }
  }
}
