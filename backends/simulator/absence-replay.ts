import type { Output } from '../../core/agent/protocol.js';
import { InputError } from '../../core/errors.js';
import { IncarnationReplay } from './incarnation-replay.js';
import type { Participant } from './simulation.js';

/** The sequence numbers of one incarnation's messages that another used. */
interface Route {
  first: number;
  last: number;
  to: Participant;
}

/** Repeats a run in rounds under `neighbourTimeoutMs`, from the intervals in which its links were in use. */
export class AbsenceReplay extends IncarnationReplay {
  /** The routes are listed by participant and neighbour, in order. */
  private routes: Route[][][] = [];

  protected override damaged(k: number): InputError {
    const { name } = this.run.neighbourhoods[k];
    return new InputError(`the record of agent ${name}'s lives is damaged.`);
  }

  protected override begin(): number {
    const agents = super.begin();
    this.routes = this.participants.map((it) => this.routesFrom(it));
    return agents;
  }

  private routesFrom({ k, incarnation }: Participant): Route[][] {
    const { lives } = this.record;
    const routes = this.places[k].map((): Route[] => []);
    for (const { j, life, first, end } of lives[k][incarnation].spells) {
      const l = this.run.neighbourhoods[k].neighbours[j].index;
      const theirs = lives[l][life]?.spells.findLast(
        (it) => it.j === this.places[k][j] && it.life === incarnation && it.first === first,
      );
      const last = Math.min(end?.lastSent ?? Infinity, theirs?.end?.lastUsed ?? Infinity);
      if (theirs) routes[j].push({ first, last, to: this.incarnations[l][life] });
    }
    return routes;
  }

  protected override carry(from: Participant, { j, packet }: Output & { kind: 'message' }): void {
    const routes = this.routes[from.id][j];
    while (routes.length > 0 && routes[0].last < Math.max(packet.sequence, routes[0].first))
      routes.shift();
    if (routes[0]?.first <= packet.sequence)
      this.deliver(routes[0].to, { kind: 'message', j: this.places[from.k][j], packet });
  }
}
