// Harnesses that have been set up, and what `doctor` says of them.
import { appendFileSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from './cli.mjs';

/** The harness's worst finding. */
export async function findingOf(box, check, options) {
  const { findings } = JSON.parse((await cli(box, ['doctor', '--json'], options)).stdout);
  return findings.find((finding) => finding.check === check);
}

/** Makes the home say that each harness was set up at `time`. */
export function backdateSetups(box, time) {
  for (const name of readdirSync(join(box.home, 'setups'))) {
    const file = join(box.home, 'setups', name);
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), since: new Date(time) }));
  }
}

/** Writes what Codex does when a person trusts all of its hooks. */
export function trustCodexHooks(box) {
  const file = join(box.userHome, '.codex/hooks.json');
  for (const [event, entries] of Object.entries(JSON.parse(readFileSync(file)).hooks)) {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    const tables = entries.map((_, i) => `\n[hooks.state."${file}:${name}:${i}:0"]\ntrusted_hash = "sha256:0"\n`);
    appendFileSync(join(box.userHome, '.codex/config.toml'), tables.join(''));
  }
}
