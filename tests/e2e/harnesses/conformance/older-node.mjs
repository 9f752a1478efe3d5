// Lets the conformance suite start on a Node older than 22. Load it with `node --import`.
import { File } from 'node:buffer';
import fs from 'node:fs';
import { register } from 'node:module';

// The suite's HTTP client expects this global, which came with Node 20.
globalThis.File ??= File;

if (!fs.globSync) register('./glob-hook.mjs', import.meta.url);
