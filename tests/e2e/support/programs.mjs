// Where the programs under test are.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../../..', import.meta.url));
export const binDir = resolve(repository, process.env.ROLLCALL_BIN ?? 'build/release/bin');
export const rollcall = join(binDir, 'rollcall');
export const rollcalld = join(binDir, 'rollcalld');

for (const program of [rollcall, rollcalld]) {
  if (!existsSync(program)) {
    throw new Error(`${program} is missing: run tools/test, or set ROLLCALL_BIN to its folder`);
  }
}
