// `cmake --install` of the build under test, into a sandbox.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binDir } from './programs.mjs';

const build = dirname(binDir);

/** Why a test that installs, and then runs these programs, has to be skipped; or false. */
export function obstacle(...programs) {
  if (!existsSync(join(build, 'cmake_install.cmake'))) return `NOT CHECKED: ${build} is not a build`;
  const missing = programs.find((name) => spawnSync(name, ['--version']).error);
  return missing ? `NOT CHECKED: ${missing} is not installed` : false;
}

export async function install(box, prefix, env) {
  // Everything is in this component. Naming it spares the manifest of the developer's own install.
  const args = ['--install', build, '--prefix', prefix, '--component', 'Unspecified'];
  const { code, stdout, stderr } = await box.run('cmake', args, { env });
  assert.equal(code, 0, stdout + stderr);
  return prefix;
}
