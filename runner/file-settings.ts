/** States in an experiment how its files were read, so that no later guess can change its replay. */
import { isDeepStrictEqual } from 'node:util';
import { layout, type FileSettings } from '../core/data/file-settings.js';
import { isFile, isStream, type Experiment } from '../core/experiment/types.js';
import { onceFor } from '../core/once.js';
import type { Prepared } from './prepared.js';

type Settings = Record<string, unknown>;

/** Those that all of the lists have alike. */
function commonTo([first = {}, ...others]: Settings[]): Settings {
  const isCommon = ([key, value]: [string, unknown]) =>
    value !== undefined && others.every((it) => isDeepStrictEqual(it[key], value));
  return Object.fromEntries(Object.entries(first).filter(isCommon));
}

const some = (settings: Settings, keeps: (key: string, value: unknown) => boolean): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([key, value]) => keeps(key, value)));

/** A sweep may read one file in several ways. What differs between them is left to the sniffer. */
function settingsOf(readings: FileSettings[]): Settings {
  const common = commonTo(readings);
  const alike = readings.every((it) => isDeepStrictEqual(commonTo([it]), common));
  return alike ? common : some(common, (key) => key !== 'sniff');
}

/** A result is put together again whenever it is asked for. */
const readingsOf = onceFor((prepared: Prepared[]) => {
  const summaries = [...new Set(prepared)].flatMap((it) => it.summaries ?? []);
  const readings = new Map<string, FileSettings[]>();
  for (const { source, settings, test } of summaries) {
    for (const path of Object.keys({ [source]: {}, ...settings, ...test?.settings })) {
      // An archive may be both the training file and the test file.
      const own = { ...settings?.[path], ...test?.settings?.[path] };
      if (!readings.get(path)?.push(own)) readings.set(path, [own]);
    }
  }
  const byPath = new Map([...readings].map(([path, all]) => [path, settingsOf(all)]));
  return { sources: [...new Set(summaries.map(({ source }) => source))], byPath };
});

export function withSettings(experiment: Experiment, prepared: Prepared[]): Experiment {
  const { data, sweep = {} } = experiment;
  if (!isFile(data) && !isStream(data)) return experiment;
  const { sources, byPath } = readingsOf(prepared);

  // A test file takes its columns from the training files, and has only a layout of its own.
  const ofColumns = commonTo(sources.map((source) => byPath.get(source)!));
  const shared = {
    ...some(commonTo([...byPath.values()]), (key) => key in layout),
    ...some(ofColumns, (key) => !(key in layout)),
  };
  const common: Settings = { ...data, ...(!('data' in sweep) && shared) };
  const files = { ...data.files };
  for (const [path, settings] of byPath) {
    const differs = (key: string, value: unknown) =>
      'data' in sweep || `data.${key}` in sweep || !isDeepStrictEqual(common[key], value);
    const own = { ...files[path], ...some(settings, differs) };
    if (Object.keys(own).length > 0) files[path] = own;
  }
  const stated = { ...common, ...(Object.keys(files).length > 0 && { files }) };
  return { ...experiment, data: stated as typeof data };
}
