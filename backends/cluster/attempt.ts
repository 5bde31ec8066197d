import type { Final } from '../../core/agent/agent.js';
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

  /** Once the run is over and all nodes are there. Gives the run its links' counts and its iterates too. */
  async collect(pool: NodePool): Promise<Final[]> {
    const { run, links } = this;
    const sessions = this.sessions as NodeSession[];
    const collect = { attempt: this.id };
    const replies = await Promise.all(sessions.map((it) => pool.request(it, { collect })));
    const finals = replies.map((reply, k) => {
      const final = reply.final as wire.Final;
      links.update(k, final.links);
      return {
        iterate: numbersOf(final.iterate),
        ages: final.ages ? new Uint16Array(new Uint8Array(final.ages).buffer) : undefined,
      };
    });
    run.links = links.counts();
    await fetchIterates(run, pool, sessions);
    return finals;
  }
}
