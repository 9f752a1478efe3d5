// A harness in bubblewrap at a desk, with processes, files and a HOME of its own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bubblewrap } from '../../e2e/support/container.mjs';
import { INSTALLED } from '../installed.mjs';
import { TOOL_SETS } from '../tool-sets.mjs';

/** Signs in there and runs `rollcall setup`. Resolves to a program that runs its arguments there. */
export async function installInSandbox(desk, name, { uid } = {}) {
  const home = desk.folder('home-inside');
  desk.trusted.push('/work');
  desk.signIn(name, { HOME: home });
  const variables = { PATH: '/opt/rollcall/bin:/opt/node_modules/.bin:/opt:/usr/bin', TMPDIR: '/tmp', CLAUDE_CODE_TMPDIR: '/tmp' };
  const words = [
    ...bubblewrap(desk, { home }), '--ro-bind', join(INSTALLED, 'node_modules'), '/opt/node_modules',
    ...Object.entries(variables).flatMap((pair) => ['--setenv', ...pair]),
    ...(uid ? ['--cap-add', 'ALL', 'setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups'] : []),
  ];
  if (uid) await desk.output('chown', '-R', `${uid}:${uid}`, home, desk.cwd);
  const program = join(desk.folder('bin'), 'sandboxed');
  writeFileSync(program, `#!/bin/sh\nexec bwrap ${words.map((word) => `'${word}'`).join(' ')} "$@"\n`, { mode: 0o755 });
  await desk.output(program, 'rollcall', 'setup', TOOL_SETS[name].harness);
  return program;
}
