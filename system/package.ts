import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A path inside the installed package. This file runs from `dist/system/`. */
export const packagePath = (path: string) =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const VERSION: string = JSON.parse(
  readFileSync(packagePath('package.json'), 'utf8'),
).version;

export const PLATFORM = `${process.platform} ${process.arch}`;
