/** How far each agent of an asynchronous run got, and how old the messages were that it used. */
import { onceFor } from '../core/once.js';
import type { Result, RunResult } from '../core/result.js';
import { mean } from '../core/vector.js';
import { compared, overSeeds, repeatsOf, type Compared } from './compared.js';
import { extent, formatCount, formatNumber, groupBy } from './format.js';
import { keyColumns, shown, tableOf, type ColumnOf, type ReportTable } from './table.js';

/** So many agents get a column each. */
const MOST_AGENTS = 8;

/** By the agent's name. */
type ByAgent = Map<string, number | undefined>;

const iterationsOf = onceFor(
  ({ agents }: RunResult): ByAgent => new Map(agents.map((it) => [it.name, it.iterations])),
);

/** Over the links into each agent, which it uses equally often. */
const agesOf = onceFor(({ links }: RunResult): ByAgent => {
  const used = links.filter(({ ageMs, messages }) => ageMs !== undefined && messages > 0);
  return new Map(
    [...groupBy(used, ({ to }) => to)].map(([name, into]) => [
      name,
      mean(into.map((it) => it.ageMs!)),
    ]),
  );
});

const meanOverSeeds =
  (of: (run: RunResult) => ByAgent) =>
  (run: Compared): ByAgent =>
    new Map(run.agents.map(({ name }) => [name, overSeeds(run, (it) => of(it).get(name))?.mean]));

export const PACES = [
  {
    ...{ file: 'agent-iterations', title: "Each agent's iterations", axis: 'Iterations' },
    ...{ short: 'iterations', format: formatCount, of: meanOverSeeds(iterationsOf) },
    table: 'agents.csv',
    caption: 'Those that it made in an asynchronous run.',
  },
  {
    ...{ file: 'message-ages', title: "The ages of each agent's messages", axis: 'Mean age (ms)' },
    ...{ short: 'age, ms', format: formatNumber, of: meanOverSeeds(agesOf) },
    table: 'links.csv',
    caption: 'From send to use, as a mean over the links into it.',
  },
];
export type Pace = (typeof PACES)[number];

const knownIn = (values: ByAgent) => [...values.values()].filter((it) => it !== undefined);

export const hasPace = (run: Compared, pace: Pace) =>
  Boolean(run.asynchronous) && run.iterations.length > 0 && knownIn(pace.of(run)).length > 0;

export function pacesTable({ runs: all }: Pick<Result, 'runs'>): ReportTable | undefined {
  const runs = compared(all);
  const rows = runs.flatMap((run) =>
    PACES.filter((pace) => hasPace(run, pace)).map((pace) => ({
      ...run,
      pace,
      values: pace.of(run),
    })),
  );
  if (rows.length === 0) return undefined;
  type Row = (typeof rows)[number];
  const column = (header: string, of: (values: ByAgent) => number | undefined): ColumnOf<Row> => ({
    header,
    cell: ({ pace, values }) => shown(of(values), pace.format),
  });
  const names = [...new Set(rows.flatMap(({ values }) => [...values.keys()]))];
  const columns =
    names.length <= MOST_AGENTS
      ? names.map((name) => column(`agent ${name}`, (values) => values.get(name)))
      : [
          column('least', (values) => extent(knownIn(values))[0]),
          column('mean', (values) => mean(knownIn(values))),
          column('greatest', (values) => extent(knownIn(values))[1]),
        ];
  const seeded = rows.some((run) => repeatsOf(run).length > 1);
  return tableOf<Row>(
    rows,
    [
      ...keyColumns(rows),
      { header: 'by agent', words: true, key: true, cell: ({ pace }) => pace.short },
      ...columns,
    ],
    `Each agent's iterations, and the age of its messages from send to use${seeded ? ', as means over seeds' : ''}`,
  );
}
