/** What the REST API says about nodes and about experiments under way. Plain JSON. */
import { z } from 'zod';
import type { Experiment, Network } from './experiment/types.js';
import { described, graphSummary, parameters, type Result, type RunResult } from './result.js';

const number = z.number();
const text = z.string();
const texts = z.array(text);

export const experimentSummary = z
  .object({
    id: text,
    name: text,
    status: z.enum(['queued', 'running', 'completed', 'failed', 'cancelled']),
    engine: z.enum(['network', 'simulator']),
    progress: number.min(0).max(1).describe('Over all its runs.'),
    agents: number,
    runs: number,
    diverged: number.describe('The runs that blew up. They have ended, and so count as completed.'),
    detail: text.optional().describe('What it is doing or waiting for, or why it failed.'),
    field: text
      .optional()
      .describe(
        "Set when it failed on bad input: the field at fault, or '' if there is no single one.",
      ),
    warnings: texts.describe('Known before it runs, such as a step past its stable limit.'),
    createdAt: text.meta({ format: 'date-time' }),
    finishedAt: text.meta({ format: 'date-time' }).optional(),
  })
  .describe("An experiment's state.");

export const nodeSummary = z.object({
  name: text,
  status: z
    .enum(['idle', 'busy', 'lost'])
    .describe('`lost` is a node that has left, or that does not answer during an experiment.'),
  address: text,
  version: text,
  platform: text,
  plugins: texts,
  lastSeen: text
    .meta({ format: 'date-time' })
    .optional()
    .describe('Unset if it has not been seen since the orchestrator started.'),
  experiment: text.optional(),
});

export const problemDetails = z
  .object({ type: text, title: text, status: z.int(), detail: text, field: text.optional() })
  .describe('RFC 9457 problem details.');

export const validationReport = z
  .object({
    experiment: described<Experiment>('Experiment', 'With its defaults filled in.'),
    graph: graphSummary,
    agents: number.describe('Of its largest run, and so the nodes that it needs.'),
    runs: z.array(z.object({ label: text, parameters })),
    dimension: number.optional().describe('M, once the data has been looked at.'),
    data: texts.describe(
      "Lines about a table: its columns, each agent's rows, the labels' mapping.",
    ),
    notes: texts,
    warnings: texts,
    marks: z
      .array(z.object({ kind: z.enum(['warning', 'unchecked']), field: text, text }))
      .describe('The warnings at their fields, and the steps of which the theory says nothing.'),
  })
  .describe(
    "What a valid experiment was understood to be. Of a sweep, the first run's graph and data.",
  );

export const source = z
  .object({
    text: text.describe('YAML or JSON.'),
    files: z.array(z.object({ name: text, base64: text })),
  })
  .describe('An experiment as it was sent, with the files that came beside it.');

export const listedFile = z.object({ name: text, title: text });

export const example = z.object({ name: text, description: text, yaml: text });

export type Example = z.output<typeof example>;
export type ListedFile = z.output<typeof listedFile>;
export type SubmittedSource = z.output<typeof source>;
export type ExperimentSummary = z.output<typeof experimentSummary>;
export type NodeSummary = z.output<typeof nodeSummary>;
export type ProblemDetails = z.output<typeof problemDetails>;
export type ValidationReport = z.output<typeof validationReport>;

/** The running run, at this moment. */
export interface Live {
  /** Its place in the result's `runs`. */
  run: number;
  /** The conditions in force. */
  network: Network;
  agents: {
    name: string;
    node: string;
    connected: boolean;
    iteration: number;
    msd: number | null;
    /** The neighbours whose message it lacks. */
    waitingFor: string[];
    waitingForData: boolean;
    /** Under `neighbourTimeoutMs`: it has no link in use. */
    absent?: boolean;
  }[];
  /** One for each pair of neighbours. */
  links: {
    between: [string, string];
    /** The mean of the delay in force. */
    askedMs?: number;
    /** Over the last few messages. Null until one has passed under that delay. */
    measuredMs: number | null;
    state: 'up' | 'cut' | 'down';
    /** Under a schedule: the share of iterations so far in which it was used, in its busier direction. */
    inUse?: number;
  }[];
}

/** The server-sent events of `GET …/events`, by name. The stream ends with the experiment. */
export interface ExperimentEvents {
  /** First, last, and as it changes. */
  status: ExperimentSummary;
  /** The result so far: on connecting, and whenever a run starts or ends. */
  result: Result;
  /** The running run's curves so far, about twice a second. */
  run: { index: number; run: RunResult };
  live: Live;
}
