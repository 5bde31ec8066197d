import { Spells } from '../../core/absence/spells.js';
import type { AbsenceRecord, Life } from '../../core/absence/types.js';
import { Agent } from '../../core/agent/agent.js';
import type { Trials } from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import { InputError } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { Aggregator } from '../../core/measurement/aggregator.js';
import { COUNTER } from '../../core/measurement/measurement.js';
import type { Objective } from '../../core/objectives/objective.js';
import type { Ending, Observer, Simulated } from './simulation.js';

interface Living {
  k: number;
  life: Life;
  spells: Spells;
  /** From the iteration at which it begins. */
  agent?: Agent;
  /** The round whose message it has sent last. */
  sent?: number;
  /** It lacks a message that was never sent, so it had been killed by then. */
  ended?: boolean;
}

const damaged = (name: string) => new InputError(`the record of agent ${name}'s lives is damaged.`);

/**
 * Runs every life of every agent as a record has them, for a range of trials. A message is used only in
 * its own round, so all lives can go round by round, however far apart in time they really were.
 */
export class LivesSimulation {
  /** By agent, in order. */
  private readonly lives: Living[][];
  private readonly record: AbsenceRecord;
  private readonly aggregator: Aggregator;
  /** For each agent and neighbour: the agent's place among that one's neighbours. */
  private readonly places: number[][];

  constructor(
    private readonly run: Simulated,
    private readonly objectives: Objective[],
    private readonly catalogue: Catalogue,
    private readonly trials: Trials,
  ) {
    const { settings, neighbourhoods, optimum } = run;
    this.record = run.absence!;
    this.lives = this.record.lives.map((all, k) => {
      const { name, neighbours } = neighbourhoods[k];
      if (all.some(({ spells }) => spells.some(({ j }) => j >= neighbours.length)))
        throw damaged(name);
      return all.map((life) => ({ k, life, spells: new Spells(neighbours.length, life.spells) }));
    });
    const met = neighbourhoods.map(() => 0);
    this.places = neighbourhoods.map(({ neighbours }) =>
      neighbours.map(({ index }) => met[index]++),
    );
    const [{ dimension }] = objectives;
    const shared = { settings, neighbourhoods, catalogue, optimum, dimension };
    this.aggregator = new Aggregator(shared, trials.count);
  }

  async play(observer: Observer, maybeYield: MaybeYield): Promise<Ending> {
    const { settings } = this.run;
    const { samples } = this.record;
    const all = this.lives.flat();
    let covered: number[] = [];
    for (let round = 0, next = 0; next < samples.length; round++) {
      for (const living of all) if ((living.life.from?.iteration ?? 0) === round) this.bear(living);
      if (round === settings.samples[next]) {
        const { seconds, lives = covered } = samples[next++];
        const sample = this.sample(round, (covered = lives), seconds);
        observer.sample(sample);
        if (next === samples.length || sample.counters[COUNTER.divergedAt] > 0) break;
      }
      const running = all.filter(
        (it) => it.agent && !it.ended && it.spells.nextRound(round) === round,
      );
      for (const living of running) this.attempt(living, () => this.send(living, round));
      for (const living of running) this.attempt(living, () => this.receive(living, round));
      const pause = maybeYield();
      if (pause) await pause;
    }
    // A life that began after the last sample of a stopped run has no iterate that anything uses.
    const finals = this.lives.map((own) => own.findLast(({ agent }) => agent)?.agent?.final());
    return { agents: finals.flatMap((final) => (final ? { ...final, links: [] } : [])) };
  }

  private bear(living: Living): void {
    const { run, catalogue, trials } = this;
    const { k, life, spells } = living;
    const neighbourhood = run.neighbourhoods[k];
    living.agent = new Agent({
      ...{ settings: run.settings, optimum: run.optimum, catalogue, trials, neighbourhood },
      ...{ objective: this.objectives[k], start: run.starts[k], schedule: spells.schedule },
    });
    if (!life.from) return;
    const earlier = this.lives[k][life.from.life]?.agent;
    if (earlier?.iteration !== life.from.iteration) throw damaged(neighbourhood.name);
    living.agent.restore(life.from.iteration, earlier.save());
  }

  private sample(iteration: number, lives: number[], seconds: number) {
    const { settings, neighbourhoods } = this.run;
    const evaluated = settings.evaluated.includes(iteration);
    const measurements = this.lives.map((own, k) => {
      if (lives[k] === -1) return undefined;
      const agent = own[lives[k]]?.agent;
      if (agent?.iteration !== iteration) throw damaged(neighbourhoods[k].name);
      return agent.measure(seconds, evaluated);
    });
    return this.aggregator.sampleOfLives(measurements, lives, evaluated);
  }

  private attempt({ agent }: Living, work: () => void): void {
    try {
      work();
    } catch (error) {
      throw new Error(agent!.blame(error), { cause: error });
    }
  }

  private send(living: Living, round: number): void {
    const agent = living.agent!;
    if (agent.iteration < round) agent.sleepUntil(round);
    agent.begin();
    // An agent with no neighbours may yield nothing.
    living.sent = agent.proceed() ? round : undefined;
  }

  private receive(living: Living, round: number): void {
    const { k, spells, sent } = living;
    const agent = living.agent!;
    if (sent !== round) return;
    for (const [j, { index }] of this.run.neighbourhoods[k].neighbours.entries()) {
      if (!agent.expects(j)) continue;
      const [sender, place] = [this.lives[index][spells.at(j, round)!.life], this.places[k][j]];
      if (sender?.sent !== round || !sender.agent!.outbox.isFor(round, place))
        return void (living.ended = true);
      agent.mailbox.put(j, round, sender.agent!.outbox.payload(round, place));
    }
    agent.proceed();
  }
}
