import { builtInAlgorithms } from './algorithms/index.js';
import { builtInCompressors } from './compression/index.js';
import { linearModel } from './data/linear-model.js';
import { uav } from './data/uav.js';
import { InputError, messageOf } from './errors.js';
import { builtInMetrics } from './metrics/index.js';
import type { BuiltInMetric } from './metrics/types.js';
import { builtInCosts } from './objectives/index.js';
import type { Algorithm, Compressor, Cost, DataSource, Plugin, Transform } from './plugin.js';

export interface PluginFile {
  /** As the user named it. */
  shown: string;
  path: string;
  source: string;
  /** Of the source, and of all that it imports. */
  digest: string;
}

/** The algorithms, transforms, costs, data sources, metrics and compressors that an experiment can name. */
export class Catalogue {
  readonly algorithms = new Map<string, Algorithm>();
  /** These come from plugins. The built-in ones are options, which `transforms/index.ts` lists. */
  readonly transforms = new Map<string, Transform>();
  readonly costs = new Map<string, Cost>();
  readonly sources = new Map<string, DataSource>();
  readonly metrics = new Map<string, BuiltInMetric>();
  readonly compressors = new Map<string, Compressor>();
  /** The digest of the file behind each plugged-in part, by keys such as `algorithm admm`. */
  readonly digests: Record<string, string> = {};
  readonly files: PluginFile[] = [];

  constructor() {
    this.add({
      algorithms: builtInAlgorithms,
      costs: builtInCosts,
      sources: [linearModel, uav],
      metrics: builtInMetrics,
      compressors: builtInCompressors,
    });
  }

  add(plugin: Plugin, file?: PluginFile): this {
    if (file) this.files.push(file);
    const enter = <T extends { name: string }>(what: string, to: Map<string, T>, all: T[] = []) => {
      for (const part of all) {
        const reserved = what === 'source' && (part.name === 'file' || part.name === 'stream');
        if (reserved || to.has(part.name)) {
          throw new InputError(`the ${what} name "${part.name}" is taken`);
        }
        to.set(part.name, part);
        if (file) this.digests[`${what} ${part.name}`] = file.digest;
      }
    };
    enter('algorithm', this.algorithms, plugin.algorithms);
    enter('transform', this.transforms, plugin.transforms);
    enter('cost', this.costs, plugin.costs);
    enter('source', this.sources, plugin.sources);
    enter('metric', this.metrics, plugin.metrics);
    enter('compressor', this.compressors, plugin.compressors);
    return this;
  }

  isPlugged(what: 'algorithm' | 'cost' | 'metric', name: string): boolean {
    return `${what} ${name}` in this.digests;
  }

  /** An error's message, with the innermost line of a plugin that led to it. */
  explain(error: unknown): string {
    for (const frame of (error instanceof Error && error.stack?.split('\n')) || []) {
      const path = this.files.find((it) => frame.includes(`${it.path}:`))?.path;
      const line = /:(\d+):\d+\)?$/.exec(frame)?.[1];
      if (path && line) return `${messageOf(error)} (${path.split('/').at(-1)}, line ${line})`;
    }
    return messageOf(error);
  }

  /** The same as an error, which stays as it is if no plugin had a part in it. */
  located(error: unknown): unknown {
    const message = this.explain(error);
    return message === messageOf(error) ? error : new Error(message, { cause: error });
  }

  // A validated experiment names only what is here.
  algorithm = (name: string) => this.algorithms.get(name)!;
  cost = (kind: string) => this.costs.get(kind)!;
  source = (kind: string) => this.sources.get(kind)!;
  compressor = (kind: string) => this.compressors.get(kind)!;
  metric = (name: string) => this.metrics.get(name)!;
}
