import type { AgentOptions } from '../../core/agent/agent.js';
import type { Output } from '../../core/agent/protocol.js';
import { RecordedAgent } from '../../core/asynchrony/recorded-agent.js';
import { InputError } from '../../core/errors.js';
import { IncarnationReplay } from './incarnation-replay.js';
import type { Ending, Participant } from './simulation.js';

/** Repeats an asynchronous run: each incarnation meets the events of its log, once their messages are made. */
export class EventReplay extends IncarnationReplay {
  protected override agentOf(options: AgentOptions): RecordedAgent {
    const k = options.members[0].neighbourhood.index;
    const { incarnation = 0 } = options;
    const latest = this.record.latest?.[k];
    return new RecordedAgent(options, {
      log: this.run.logs![k][incarnation],
      snapshot:
        latest?.life === incarnation
          ? { position: latest.position!, seconds: latest.seconds! }
          : undefined,
    });
  }

  protected override carry(from: Participant, { j, packet }: Output & { kind: 'message' }): void {
    const { k, incarnation } = from;
    for (const to of this.incarnations[this.run.neighbourhoods[k].neighbours[j].index])
      if ((to.agent as RecordedAgent).offer(this.places[k][j], incarnation, packet))
        this.schedule(to);
  }

  protected override damaged(k: number): InputError {
    const { name } = this.run.neighbourhoods[k];
    const killed = this.record.lives.filter(({ length }) => length > 1).length;
    const lost =
      killed > 1
        ? ', or lacks what was lost when neighbours were killed together with their state folders'
        : '';
    return new InputError(`the record of agent ${name}'s events is damaged${lost}.`);
  }

  protected override stop(): Ending {
    const ending = super.stop();
    const { latest } = this.record;
    const isComplete = this.collector.next === this.run.settings.samples.length;
    // Only these give the last iterates.
    const stuck = this.incarnations.findIndex((all, k) => {
      const last = isComplete ? all.at(-1) : all[latest?.[k]?.life ?? -1];
      return last && !(last.agent as RecordedAgent).isWhole;
    });
    if (!this.isOver && stuck >= 0) throw this.damaged(stuck);
    return ending;
  }
}
