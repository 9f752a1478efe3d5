// A daemon whose home is on a real file system of a few megabytes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchDaemon } from './daemon.mjs';
import { eventually } from './eventually.mjs';
import { Sandbox } from './sandbox.mjs';

// The mount lives in a namespace of its own, so it cannot outlast the test.
const mounting = (folder, then, megabytes = 24) =>
  ['-rm', 'sh', '-c', `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && ${then}`, folder];
const canMount = spawnSync('unshare', mounting(tmpdir(), 'true')).status === 0;
// That is a right, not a tool that CI could install, so there too the test only skips.
export const noSmallDisk = !canMount && 'NOT CHECKED: `unshare -rm` cannot mount a tmpfs here';

export async function withSmallDisk(t, megabytes) {
  const box = new Sandbox(t);
  const folder = box.folder('disk');
  const holder = box.spawn('unshare', mounting(folder, 'echo mounted && exec cat', megabytes));
  await eventually(() => assert.match(holder.stdout, /mounted/));
  const disk = `/proc/${holder.pid}/root${folder}`;
  box.home = box.env.ROLLCALL_HOME = join(disk, 'home');
  // SQLite follows links itself, and so would miss the disk by that path.
  const inside = ['nsenter', '--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  const home = join(folder, 'home');
  const start = () => launchDaemon(box, ['--home', home, '--listen', '127.0.0.1:0'], { within: inside });
  const daemon = await start();
  return { box, daemon, api: daemon.api, filler: join(disk, 'filler'), start, inside, home };
}
