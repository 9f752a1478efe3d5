// The archive that runs on any Linux.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import test, { after } from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { noContainers } from '../support/container.mjs';
import { connect } from '../support/daemon.mjs';
import { onlyInstance, payload } from '../support/hook-calls.mjs';
import { obstacle } from '../support/install.mjs';
import { binDir, repository } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const options = { skip: obstacle('cmake', 'dpkg-query', 'busybox') || noContainers };
const folder = mkdtempSync(join(tmpdir(), 'rollcall-archive-'));
after(() => rmSync(folder, { recursive: true }));

let made;
function archive() {
  if (made) return made;
  execFileSync('cmake', ['--build', dirname(binDir), '--target', 'rollcall_launcher', 'rollcalld_launcher']);
  return (made = execFileSync(join(repository, 'tools/packaging/make-archive'), [dirname(binDir), folder], { encoding: 'utf8' }).trim());
}

function unpack(into) {
  mkdirSync(into, { recursive: true });
  execFileSync('tar', ['-xzf', archive(), '-C', into]);
  return join(into, 'rollcall');
}

const firstShellBlock = (file, text) => [...readFileSync(join(repository, file), 'utf8').matchAll(/```sh\n([^`]*)```/g)].find(([, lines]) => lines.includes(text))[1];

test("with nothing but busybox, an ordinary user runs the README's first commands", options, async (t) => {
  const box = new Sandbox(t);
  const root = box.folder('root');
  for (const name of ['bin', 'home/.claude', 'proc', 'dev', 'tmp']) mkdirSync(join(root, name), { recursive: true });
  cpSync('/bin/busybox', join(root, 'bin/busybox'));
  cpSync(archive(), join(root, 'home', archive().split('/').at(-1)));
  const script = `busybox --install -s /bin; set -e
    ${firstShellBlock('README.md', 'tar -xzf')}
    rollcall run -- echo hello
    rollcall search echo
    TZ=Asia/Tokyo rollcall log --since '2020-01-01 09:00'
    rollcall verify
    rollcall doctor
    rollcall stop`;
  const words = ['--unshare-all', '--uid', '1000', '--bind', root, '/', '--proc', '/proc', '--dev', '/dev', '--chdir', '/home'];
  const { code, stdout, stderr } = await box.run('bwrap', [...words, '/bin/busybox', 'sh', '-c', script], { env: { HOME: '/home', PATH: '/bin:/usr/bin' } });
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /Claude Code[^]*hello[^]*\(JST\)[^]*Verified/);
});

test('it runs through a link and after a move, and an upgrade in place needs no new setup', options, async (t) => {
  const box = new Sandbox(t);
  const place = join(box.root, 'my: tools');
  renameSync(dirname(unpack(join(box.root, 'first'))), place);
  const link = join(box.folder('bin'), 'rollcall');
  symlinkSync(join(place, 'rollcall/bin/rollcall'), link);
  for (const args of [['setup', 'claude'], ['start']]) assert.equal((await box.run(link, args)).code, 0);
  const { command } = JSON.parse(readFileSync(join(box.userHome, '.claude/settings.json'), 'utf8')).hooks.SessionStart[0].hooks[0];
  assert.ok(command.includes(link), command);

  const top = unpack(place);
  assert.equal((await box.run(link, ['restart'])).code, 0);
  await box.run('sh', ['-c', command], { input: payload(box, 'SessionStart', { source: 'startup' }) });
  assertFields(await onlyInstance(connect(box).api), { project: 'odin' });
  const loaded = readFileSync(`/proc/${box.daemonPids()[0]}/maps`, 'utf8').match(/\/.*\.so\b.*/g);
  assert.deepEqual(loaded.filter((file) => !file.startsWith(top) && !file.includes('libnss_')), []);

  const licences = readdirSync(join(top, 'share/doc/licences'));
  for (const name of [/^libc6/, /^librocksdb/, /^libssl/, /^libboost/, /^libcli11/, /^tzdata/, /^common-licenses/]) {
    assert.ok(licences.some((one) => name.test(one)), String(name));
  }
});

const notRoot = process.getuid() !== 0 && 'NOT CHECKED: only root can own a copy of it';

test('`setup --system` takes it, unless others can change what it launches', { skip: options.skip || notRoot }, async (t) => {
  const script = `set -e; mount -t tmpfs -o mode=755 tmpfs /mnt; tar -xzf "$0" -C /mnt
    /mnt/rollcall/bin/rollcall setup --system --dry-run
    chown 1000 /mnt/rollcall/libexec/rollcall; /mnt/rollcall/bin/rollcall setup --system --dry-run`;
  const { stdout, stderr } = await new Sandbox(t).run('unshare', ['--mount', 'sh', '-c', script, archive()]);
  assert.match(stdout, /50-rollcall\.json: would be changed/, stderr);
  assert.match(stderr, /Others than root can change \/mnt\/rollcall\/libexec\/rollcall/);
});

test("the manual's bubblewrap recipe puts an agent on the host's roll", options, async (t) => {
  const box = new Sandbox(t);
  const top = unpack(join(box.userHome, '.local'));
  await box.run(join(top, 'bin/rollcall'), ['start']);
  const hook = `sed -n 's/.*"command": "\\(.* hook .*\\)",*/\\1/p' ~/.claude/settings.json | head -n 1`;
  writeFileSync(join(box.cwd, 'claude'), `#!/bin/sh\neval "$(${hook})"\n`, { mode: 0o755 });
  const options = { env: { PATH: '/usr/bin:/work' }, input: payload(box, 'SessionStart', { source: 'startup', cwd: '/work' }) };
  const { code, stdout, stderr } = await box.run('sh', ['-ec', firstShellBlock('docs/sandboxes.md', 'bwrap')], options);
  assert.equal(code, 0, stdout + stderr);
  assertFields(await onlyInstance(connect(box).api), { project: 'odin', sandboxed: true });
});
