// `rollcall ls --watch` on a real terminal, and `rollcall ui`.
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cli, cliText } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { privateTmux } from '../support/tmux.mjs';

test('ls --watch fits the screen, puts the waiting first and gives the screen back', async (t) => {
  const { box, api } = await withDaemon(t);
  const tmux = privateTmux(box);
  const shows = (pattern) => eventually(async () => assert.match(await tmux('capture-pane', '-p'), pattern));
  const script = 'trap : INT; echo before; rollcall ls --watch; echo "after $?"; cat';
  await tmux('new-session', '-d', '-x', '100', '-y', '8', 'sh', '-c', script);
  await shows(/^Nothing is on the roll/);

  for (let i = 0; i < 9; i++) await api.register();
  const { instance_id: id } = await api.register({ project: 'zeta\u001b[2J' });
  await api.heartbeat(id, { state: 'waiting' });
  await shows(new RegExp(`^ID.*\\n› ${id} +waiting[^]*1 waiting, 9 active; 7 not shown`));
  await cliText(box, ['stop']);
  await shows(/^The daemon was stopped/);
  await cliText(box, ['start']);
  await shows(/9 active/);
  await tmux('send-keys', 'C-c');
  await shows(/^before\n.*after 0/);
});

test('ls --watch refuses a past moment', async (t) => {
  const { box } = await withDaemon(t);
  assert.equal((await cli(box, ['ls', '--watch', '--as-of', '1h'])).code, 2);
});

test("ui prints the address, and keeps the token out of the browser's arguments", async (t) => {
  const { box, daemon } = await withDaemon(t);
  const url = `${daemon.endpoint}/#token=${daemon.readToken}`;
  const opened = join(box.root, 'opened');
  writeFileSync(join(box.folder('bin'), 'xdg-open'), `#!/bin/sh\necho "$@" > ${opened}\n`, { mode: 0o755 });
  const env = { DISPLAY: ':99', PATH: `${box.folder('bin')}:${box.env.PATH}` };
  assert.equal(await cliText(box, ['ui'], { env }), `${url}\n`);
  await eventually(() => {
    const page = readFileSync(opened, 'utf8').trim();
    assert.ok(readFileSync(page, 'utf8').includes(url));
    assert.equal(statSync(page).mode & 0o077, 0);
  });
});
