/** What each folder may import, beside itself and core/. */
const LAYERS = {
  core: [],
  proto: [],
  formats: [],
  report: [],
  system: [],
  'agent-data': ['formats', 'system'],
  runner: ['agent-data', 'formats', 'system'],
  node: ['agent-data', 'proto', 'system'],
  backends: ['agent-data', 'proto', 'runner', 'system'],
  orchestrator: ['backends', 'formats', 'proto', 'report', 'runner', 'system'],
  library: ['agent-data', 'backends', 'formats', 'runner', 'system'],
  dashboard: ['formats', 'report'],
};
const anyOf = (folders) => `^(${folders.join('|')})/`;

const layerRules = Object.entries(LAYERS).map(([folder, allowed]) => ({
  name: `${folder}-imports`,
  severity: 'error',
  from: { path: anyOf([folder]) },
  to: {
    path: anyOf([...Object.keys(LAYERS), 'cli']),
    pathNot: anyOf([folder, 'core', ...allowed]),
  },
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
