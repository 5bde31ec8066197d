import { describeLength } from '../core/experiment/length.js';
import { isStream } from '../core/experiment/types.js';
import type { ValidationReport } from '../core/status.js';
import { counted, listed, plain, plainJson } from '../core/text.js';
import type { Prediction } from '../core/theory/types.js';
import * as local from '../runner/library/inspect.js';
import { read } from '../runner/library/options.js';
import { bracketed, runName } from '../report/names.js';
import { predictionText } from '../report/prediction.js';
import { describeSchedule, sizeOfGraph, spectrumOf } from '../report/remarks.js';
import { Client } from './client.js';
import type { ExperimentOptions } from './run.js';

function validationText({
  experiment,
  graph,
  runs,
  dimension,
  data,
  notes,
  warnings,
}: ValidationReport): string {
  const spectrum = spectrumOf(graph, (value) => value.toFixed(6));
  const lines = [
    `${experiment.name} is valid: ${describeLength(experiment)}, ${counted(experiment.trials, 'trial')}, seed ${experiment.seed}.`,
    `Runs: ${listed(
      runs.map((run) => bracketed(runName(run))),
      12,
    )}`,
    ...(experiment.sweep
      ? ["Every run was checked. The graph and data below are the first's."]
      : []),
    `Graph: ${[sizeOfGraph(graph), ...spectrum].join(', ')}`,
    ...(experiment.schedule ? [`Schedule: ${describeSchedule(experiment.schedule)}`] : []),
    `Agents: ${listed(graph.agents, 20)}`,
    `Problem: ${experiment.cost.kind} on ${experiment.data.kind} data${dimension ? `, M = ${dimension}` : ''}`,
    ...(isStream(experiment.data)
      ? ['The stream was not read, so that none of its rows is used up.']
      : []),
    ...data,
    ...notes.filter((note) => !data.includes(note)).map((note) => `Note: ${note}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return `${lines.map(plain).join('\n')}\n`;
}

async function ask<T>(file: string, options: ExperimentOptions, path: string) {
  const { input, notes } = await read(file, options);
  return { answer: await new Client(options).call<T>('POST', path, input), notes };
}

export async function validate(file: string, options: ExperimentOptions): Promise<void> {
  const { answer, notes } = options.url
    ? await ask<ValidationReport>(file, options, '/api/validate?nodes=true')
    : {
        answer: await local.validate(file, { set: options.set, plugins: options.plugin }),
        notes: [],
      };
  process.stdout.write(validationText({ ...answer, notes: [...notes, ...answer.notes] }));
}

export async function predict(
  file: string,
  options: ExperimentOptions & { targetDb?: number; json?: boolean },
) {
  const { set, plugin: plugins, targetDb } = options;
  const query = targetDb === undefined ? '' : `?targetDb=${targetDb}`;
  const prediction = options.url
    ? (await ask<Prediction>(file, options, `/api/predict${query}`)).answer
    : await local.predict(file, { set, plugins, targetDb });
  process.stdout.write(
    options.json ? `${plainJson(JSON.stringify(prediction))}\n` : predictionText(prediction),
  );
}
