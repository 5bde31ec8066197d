import type { Final } from '../../core/agent/protocol.js';
import type { LogPart } from '../../core/asynchrony/event-log.js';
import { numbersOf } from '../../core/vector.js';
import type { wire } from '../../proto/codec.js';
import type { Run } from '../../runner/run.js';
import type { RealTimeDriver } from '../../system/real-time.js';
import { Assignments } from './assignments.js';
import { fetchIterates } from './iterates.js';
import { LinkWatch } from './link-watch.js';
import type { NodePool } from './node-pool.js';
import type { NodeSession } from './node-session.js';
import { ReportReader } from './report-reader.js';

/** One go at a run, from its start or a checkpoint. */
export class Attempt {
  started = false;
  readonly assignments: Assignments;
  /** By agent: the connection that is known to be in this attempt, and its newest report. */
  readonly sessions: (NodeSession | undefined)[];
  readonly reports: (wire.Report | undefined)[] = [];
  readonly links: LinkWatch;
  readonly reader: ReportReader;
  /** It is set only if the run has a hub, and only in the process that began the attempt. */
  hub?: RealTimeDriver;

  constructor(
    private readonly run: Run,
    readonly id: number,
    sessions: NodeSession[],
  ) {
    this.sessions = [...sessions];
    this.assignments = new Assignments(run, id, sessions);
    this.links = new LinkWatch(run);
    this.reader = new ReportReader(run);
  }

  private async stop(pool: NodePool, session: NodeSession, k: number): Promise<wire.Final> {
    const final = (await pool.request(session, { collect: { attempt: this.id } }))
      .final as wire.Final;
    this.links.update(k, final.links);
    for (const part of final.logs) this.run.logs.add(part as LogPart);
    return final;
  }

  /** For a run that has failed or is cancelled. Its last samples may rest on events that are not yet reported. */
  async abandon(pool: NodePool): Promise<void> {
    const { run, sessions, links } = this;
    if (run.settings.times)
      await Promise.allSettled(sessions.map((it, k) => it?.responsive && this.stop(pool, it, k)));
    run.links = links.counts();
  }

  /** Once the run is over and all nodes are there. Gives the run its links' counts and its iterates too. */
  async collect(pool: NodePool): Promise<Final[]> {
    const { run, links } = this;
    const sessions = this.sessions as NodeSession[];
    const replies = await Promise.all(sessions.map((it, k) => this.stop(pool, it, k)));
    const finals = replies.map(({ iterate, ages }) => ({
      iterate: numbersOf(iterate),
      ages: ages ? new Uint16Array(new Uint8Array(ages).buffer) : undefined,
    }));
    run.links = links.counts();
    await fetchIterates(run, pool, sessions);
    return finals;
  }
}
