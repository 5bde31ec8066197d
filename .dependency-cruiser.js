/** What each folder may import, beside itself and core/. A subfolder that is listed has its own rule. */
const LAYERS = {
  core: [],
  proto: [],
  formats: [],
  report: [],
  system: [],
  'formats/agent-data': ['formats', 'system'],
  runner: ['formats', 'formats/agent-data', 'system'],
  node: ['formats/agent-data', 'proto', 'system'],
  backends: ['formats/agent-data', 'proto', 'runner', 'system'],
  orchestrator: ['backends', 'formats', 'proto', 'report', 'runner', 'system'],
  'runner/library': ['backends', 'formats', 'formats/agent-data', 'runner', 'system'],
  dashboard: ['formats', 'report'],
};
const folders = Object.keys(LAYERS);
const pathOf = (folder) => {
  const inner = folders.filter((it) => it.startsWith(`${folder}/`));
  return `^${inner.map((it) => `(?!${it}/)`).join('')}${folder}/`;
};

const layerRules = Object.entries(LAYERS).map(([folder, allowed]) => ({
  name: `${folder}-imports`,
  severity: 'error',
  from: { path: pathOf(folder) },
  to: { path: [...folders, 'cli'].map(pathOf), pathNot: [folder, 'core', ...allowed].map(pathOf) },
}));

export default {
  forbidden: [
    { name: 'no-circle', severity: 'error', from: {}, to: { circular: true } },
    ...layerRules,
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    exclude: '^(dist|node_modules|test|bench|examples|results|scripts|proto/generated)/',
  },
};
