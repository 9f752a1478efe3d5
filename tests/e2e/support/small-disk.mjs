// A daemon whose home is on a real file system of 24 MB.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDaemon } from './daemon.mjs';
import { eventually } from './eventually.mjs';
import { Sandbox } from './sandbox.mjs';

// The mount lives in a namespace of its own, so it cannot outlast the test.
const mounting = (folder, then) =>
  ['-rm', 'sh', '-c', `mount -t tmpfs -o size=24m tmpfs "$0" && ${then}`, folder];
const canMount = spawnSync('unshare', mounting(tmpdir(), 'true')).status === 0;
// That is a right, not a tool that CI could install, so there too the test only skips.
export const noSmallDisk = !canMount && 'NOT CHECKED: `unshare -rm` cannot mount a tmpfs here';

export async function withSmallDisk(t) {
  const box = new Sandbox(t);
  const folder = box.folder('disk');
  const holder = box.spawn('unshare', mounting(folder, 'echo mounted && exec cat'));
  await eventually(() => assert.match(holder.stdout, /mounted/));
  const disk = `/proc/${holder.pid}/root${folder}`;
  box.home = box.env.ROLLCALL_HOME = join(disk, 'home');
  const daemon = await startDaemon(box);
  return { box, daemon, api: daemon.api, filler: join(disk, 'filler') };
}
