// `cmake --install` of the build under test, into a sandbox.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binDir } from './programs.mjs';
import { skipFor, skipWithout } from './skips.mjs';

const build = dirname(binDir);

/** Why a test that installs, and then runs these programs, has to be skipped; or false. */
export function obstacle(...programs) {
  const isBuild = existsSync(join(build, 'cmake_install.cmake'));
  return skipFor(!isBuild && `${build} is not a build`) || skipWithout(...programs);
}

export async function install(box, prefix, env) {
  // Everything is in this component. Naming it spares the manifest of the developer's own install.
  const args = ['--install', build, '--prefix', prefix, '--component', 'Unspecified'];
  const { code, stdout, stderr } = await box.run('cmake', args, { env });
  assert.equal(code, 0, stdout + stderr);
  return prefix;
}
