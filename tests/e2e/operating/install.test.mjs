// What `cmake --install` leaves behind works from where it is.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { isRunning } from '../support/child.mjs';
import { cli, cliJson } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { install, obstacle } from '../support/install.mjs';
import { repository } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

const UNIT = 'share/systemd/user/rollcall.service';

function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true });
  return paths.filter((path) => statSync(join(folder, path)).isFile()).sort();
}

async function succeed(box, program, args, options) {
  const { code, stdout, stderr } = await box.run(program, args, options);
  assert.equal(code, 0, stdout + stderr);
  return stdout + stderr;
}

test('these files are installed, and no others', { skip: obstacle() }, async (t) => {
  const box = new Sandbox(t);
  await install(box, '/opt/roll', { DESTDIR: box.folder('stage'), HOME: undefined });
  const expected = [
    'bin/rollcall',
    'bin/rollcalld',
    'share/bash-completion/completions/rollcall',
    'share/doc/rollcall/LICENSE',
    'share/doc/rollcall/README.md',
    'share/doc/rollcall/copyright',
    ...['libre2', 'libssl', 'libutf8proc']
      .filter((name) => existsSync(`/usr/share/doc/${name}-dev/copyright`))
      .map((name) => `share/doc/rollcall/copyright.${name}`),
    ...filesIn(join(repository, 'docs')).map((page) => `share/doc/rollcall/docs/${page}`),
    'share/fish/vendor_completions.d/rollcall.fish',
    'share/rollcall/prometheus/alerts.yml',
    'share/rollcall/prometheus/prometheus.yml',
    UNIT,
    'share/zsh/site-functions/_rollcall',
  ];
  const staged = join(box.root, 'stage');
  assert.deepEqual(filesIn(staged), expected.map((path) => `opt/roll/${path}`).sort());
  const unit = readFileSync(join(staged, 'opt/roll', UNIT), 'utf8');
  assert.match(unit, /^ExecStart="\/opt\/roll\/bin\/rollcalld"$/m);
});

test('the installed client starts the installed daemon', { skip: obstacle() }, async (t) => {
  const box = new Sandbox(t);
  const prefix = await install(box, box.folder('my programs'));
  const client = join(prefix, 'bin/rollcall');
  const id = (await succeed(box, client, ['register', '--project', 'demo'])).trim();
  assert.ok((await succeed(box, client, ['ls'])).includes(id));
  assert.equal(readlinkSync(`/proc/${box.read('lock')}/exe`), join(prefix, 'bin/rollcalld'));
});

test('systemd accepts the unit', { skip: obstacle('systemd-analyze') }, async (t) => {
  const box = new Sandbox(t);
  const prefix = await install(box, box.folder('100%h my programs'));
  const args = ['--user', 'verify', join(prefix, UNIT)];
  const env = { XDG_RUNTIME_DIR: box.folder('run') };
  assert.doesNotMatch(await succeed(box, 'systemd-analyze', args, { env }), /rollcall\.service/);
});

test('the daemon tells systemd when it is ready', { skip: obstacle('python3') }, async (t) => {
  const box = new Sandbox(t);
  const address = join(box.root, 'notify');
  // Node has no Unix datagram sockets.
  const listen = `
import os, socket, sys
listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
listener.bind(sys.argv[1])
print(listener.recv(100).decode(), os.path.exists(sys.argv[2]))`;
  const listener = box.spawn('python3', ['-c', listen, address, join(box.home, 'socket')]);
  await eventually(() => statSync(address));
  await startDaemon(box, [], { env: { NOTIFY_SOCKET: address } });
  assert.equal((await listener.ended()).stdout, 'READY=1 True\n');
});

test('the Prometheus sample is valid', { skip: obstacle('promtool') }, async (t) => {
  const box = new Sandbox(t);
  const sample = join(await install(box, box.folder('prefix')), 'share/rollcall/prometheus');
  await startDaemon(box, ['--prometheus']);
  copyFileSync(join(box.home, 'read-token'), join(sample, 'read-token'));
  await succeed(box, 'promtool', ['check', 'config', join(sample, 'prometheus.yml')]);
  await succeed(box, 'promtool', ['test', 'rules', join(repository, 'tests/e2e/operating/alerts.yml')]);
});

test('the alerts ask only for series that the daemon has', async (t) => {
  const { endpoint, readToken } = await startDaemon(new Sandbox(t), ['--prometheus']);
  const headers = { authorization: `Bearer ${readToken}` };
  const series = (await (await fetch(`${endpoint}/metrics`, { headers })).text()).split('\n');
  const rules = readFileSync(join(repository, 'tools/packaging/prometheus/alerts.yml'), 'utf8');
  const selectors = [...rules.matchAll(/(rollcall_\w+)(?:\{(.*?)\})?/g)];
  assert.ok(selectors.length > 0);
  for (const [selector, name, matchers = ''] of selectors) {
    const labels = [...matchers.matchAll(/(\w+)=~?"(.*?)"/g)];
    const matches = (line) =>
      line.split(/[{ ]/)[0] === name &&
      labels.every(([, label, value]) => new RegExp(`\\b${label}="(${value})"`).test(line));
    assert.ok(series.some(matches), `no series matches ${selector}`);
  }
});

// A test may not touch the developer's own systemd, so this stands in for it with the unit's steps.
function standInForSystemd(box, mainPid) {
  writeFileSync(join(box.folder('run/systemd'), 'private'), '');
  const script = `#!/bin/sh
case $2 in
  show) echo ${mainPid} ;;
  restart) echo "$@" >${box.root}/asked; rollcall stop && rollcalld --detach ;;
esac`;
  writeFileSync(join(box.folder('systemd'), 'systemctl'), script, { mode: 0o755 });
  writeFileSync(join(box.root, 'systemd/systemd-run'), '#!/bin/sh\nexit 1', { mode: 0o755 });
  return { XDG_RUNTIME_DIR: join(box.root, 'run'), PATH: `${box.root}/systemd:${box.env.PATH}` };
}

test("`restart` leaves the unit's daemon to systemd", async (t) => {
  const box = new Sandbox(t);
  const { pid } = await cliJson(box, ['start']);
  const env = standInForSystemd(box, pid);

  const refused = await cli(box, ['restart', '--stale-after', '5m'], { env });
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /systemd runs this daemon.*config\.toml/);
  box.writeConfig('no_such_key = 1');
  assert.match((await cli(box, ['restart'], { env })).stderr, /no_such_key/);
  assert.ok(isRunning(pid));

  box.writeConfig('');
  assert.notEqual((await cliJson(box, ['restart'], { env })).pid, pid);
  assert.equal(readFileSync(join(box.root, 'asked'), 'utf8'), '--user restart rollcall.service\n');
});

test("`restart` does not ask systemd to restart a daemon that is not the unit's", async (t) => {
  const box = new Sandbox(t);
  const { pid } = await cliJson(box, ['start']);
  const env = standInForSystemd(box, 0);
  assert.notEqual((await cliJson(box, ['restart', '--stale-after', '5m'], { env })).pid, pid);
  assert.ok(!existsSync(join(box.root, 'asked')));
});
