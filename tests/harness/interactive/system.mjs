// rollcall and a harness, installed for every user of a desk.
import { chmodSync, realpathSync } from 'node:fs';
import { binDir } from '../../e2e/support/programs.mjs';
import { INSTALLED } from '../installed.mjs';
import { TOOL_SETS, programOf } from '../tool-sets.mjs';

/** Puts the programs where every user can run them, and only root can change them. */
export function installInMnt(desk, name) {
  const script = `set -e
    mount -t tmpfs -o mode=755 tmpfs /mnt; mkdir /mnt/bin /mnt/node_modules; cp "$0"/rollcall "$0"/rollcalld "$2" /mnt/bin
    mount --bind "$1/node_modules" /mnt/node_modules; ln -s "/mnt/node_modules/.bin/$3" "/mnt/bin/$4"`;
  chmodSync(desk.root, 0o755);
  return desk.output('sh', '-c', script, binDir, INSTALLED, realpathSync(process.execPath), programOf(name), TOOL_SETS[name].harness);
}
