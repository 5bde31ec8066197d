import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const powers = 'Powers differ in the last bit between Node.js versions: use exp and log.';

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
        { object: 'Math', property: 'pow', message: powers },
        { object: 'Math', property: 'random', message: 'Use a seeded stream.' },
      ],
      'no-restricted-syntax': ['error', { selector: '[operator="**"]', message: powers }],
    },
  },
);
