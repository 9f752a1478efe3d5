// Where the harnesses under test are.
import { join, resolve } from 'node:path';
import { repository } from '../e2e/support/programs.mjs';

/** The folder that holds their node_modules: the pinned releases, unless others are asked for. */
export const INSTALLED = resolve(repository, process.env.ROLLCALL_HARNESSES ?? 'tests/harness');
export const HARNESS_BIN = join(INSTALLED, 'node_modules/.bin');
