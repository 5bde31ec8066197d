import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const APPROXIMATE = '^(a?(sin|cos|tan)h?|atan2|cbrt|exp|expm1|hypot|log|log10|log1p|log2|pow)$';
const message = 'Its last bit differs between JavaScript engines. Use core/math.ts.';
const approximate = [
  { selector: `[object.name="Math"][property.name=/${APPROXIMATE}/]`, message },
  { selector: `[init.name="Math"] Property[key.name=/${APPROXIMATE}/]`, message },
  { selector: '[operator=/^\\*\\*=?$/]:not([left.value=2][right.type="Literal"])', message },
];
const extendedSpread = {
  selector: 'ObjectExpression > SpreadElement:first-child:not(:last-child)',
  message: 'This makes later runs slower. Use core/extended.ts.',
};

export default typescript.config(
  { ignores: ['dist', '**/generated', 'results'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ['error', 'smart'],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { ignoreRestSiblings: true, argsIgnorePattern: '^_' },
      ],
    },
  },
  { files: ['dashboard/**', 'test/browser/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['core/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^(node:|ws$)', message: 'core/ has no sockets, files or clock.' }] },
      ],
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'setTimeout'],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random', message: 'Use a seeded stream.' },
      ],
    },
  },
  {
    files: ['{core,formats,node,backends}/**', 'examples/plugins/**'],
    // No iterate or random number depends on these, which judge, predict or estimate.
    ignores: [
      'core/statistics/**',
      'core/theory/{index,mean}.ts',
      'core/solvers/gmres.ts',
      'core/experiment/result-size.ts',
      'formats/shares/{training-rows,unlike-shares}.ts',
    ],
    rules: {
      'no-restricted-syntax': ['error', ...approximate],
    },
  },
  {
    files: ['core/{agent,delivery}/**'],
    rules: { 'no-restricted-syntax': ['error', ...approximate, extendedSpread] },
  },
);
