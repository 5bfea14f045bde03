import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    languageOptions: {globals: {...globals.browser, dagre: 'readonly'}},
    plugins: {stylistic},
    rules: {
      'eqeqeq': 'error',
      'no-eval': 'error',
      'no-restricted-properties': [
        'error', {property: 'innerHTML'}, {property: 'outerHTML'}, {property: 'insertAdjacentHTML'},
      ],
      'prefer-const': 'error',
      'stylistic/max-len': ['error', 130],
      'stylistic/quotes': ['error', 'single'],
      'stylistic/semi': 'error',
    },
  },
];
