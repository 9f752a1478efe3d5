// Where the programs under test are.
import { cpSync, existsSync } from 'node:fs';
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

/** In the archive, `bin` has only launchers. */
export const isArchive = existsSync(join(binDir, '../libexec/rollcall'));

/** Installs a copy of both programs under the folder, and gives the path of its `rollcall`. */
export function copyPrograms(folder) {
  for (const name of ['bin/rollcall', 'bin/rollcalld', ...(isArchive ? ['lib', 'libexec'] : [])]) {
    const source = name.startsWith('bin/') ? join(binDir, name.slice(4)) : join(binDir, '..', name);
    cpSync(source, join(folder, name), { recursive: true, verbatimSymlinks: true });
  }
  return join(folder, 'bin/rollcall');
}
