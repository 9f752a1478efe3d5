// Flags, variables and config.toml: which wins, and what a mistake is told.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { cliText } from '../support/cli.mjs';
import { launchDaemon, startDaemon, withDaemon } from '../support/daemon.mjs';
import { rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

async function assertWillNotStart(box, args, env, named) {
  const { code, stderr } = await box.run(rollcalld, args, { env });
  assert.ok(code > 0, `exit code ${code}: ${stderr}`);
  assert.match(stderr, named);
  assert.ok(!existsSync(join(box.home, 'endpoint')));
}

test('a flag beats a variable, which beats config.toml', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('host_name = "from-file"\n');
  async function hostWith(flags, env) {
    const daemon = await startDaemon(box, flags, { env });
    const { host } = await daemon.api.register();
    await daemon.stop();
    return host;
  }
  const variable = { ROLLCALL_HOST_NAME: 'from-variable' };

  assert.equal(await hostWith([], {}), 'from-file');
  assert.equal(await hostWith([], variable), 'from-variable');
  assert.equal(await hostWith(['--host-name', 'from-flag'], variable), 'from-flag');
});

test('the home is --home, ROLLCALL_HOME, under XDG_STATE_HOME, or under HOME', async (t) => {
  const box = new Sandbox(t);
  const [flag, variable, state] = ['flag', 'variable', 'state'].map((name) => join(box.root, name));
  const cases = [
    [box.home, [], {}],
    [join(state, 'rollcall'), [], { XDG_STATE_HOME: state }],
    [variable, [], { XDG_STATE_HOME: state, ROLLCALL_HOME: variable }],
    [flag, ['--home', flag], { XDG_STATE_HOME: state, ROLLCALL_HOME: variable }],
  ];
  for (const [home, flags, env] of cases) {
    box.home = home;
    const daemon = await launchDaemon(box, flags, { env });
    const { instance_id: id } = await daemon.api.register();
    assert.ok((await cliText(box, [...flags, 'ls'], { env })).includes(id), home);
    assert.ok((await cliText(box, ['ls', ...flags], { env })).includes(id), home);
    await daemon.stop();
  }
});

test('a mistake stops the daemon with a message that names it', async (t) => {
  const mistakes = {
    'an unknown flag': { args: ['--colour'], named: /--colour/ },
    'a bad duration': { args: ['--stale-after', 'soon'], named: /stale.after/ },
    'a bad variable': { env: { ROLLCALL_STALE_AFTER: 'soon' }, named: /stale.after/i },
    'an address beyond loopback': { args: ['--listen', '0.0.0.0:0'], named: /loopback/ },
    'a port out of range': { args: ['--listen', '127.0.0.1:65536'], named: /listen/ },
    'an unknown key': { toml: 'stale_aftr = "1s"', named: /stale_aftr/ },
    'a key of the wrong type': { toml: 'stale_after = true', named: /stale_after/ },
    'broken TOML': { toml: 'stale_after = "1s', named: /config\.toml/ },
  };
  for (const [name, { args = [], env, toml, named }] of Object.entries(mistakes)) {
    await t.test(name, async (t) => {
      const box = new Sandbox(t);
      if (toml) box.writeConfig(toml);
      await assertWillNotStart(box, args, env, named);
    });
  }
});

test('an explicit port that is taken is an error', async (t) => {
  const { port } = (await withDaemon(t)).daemon.address;
  const args = ['--listen', `127.0.0.1:${port}`];
  await assertWillNotStart(new Sandbox(t), args, {}, new RegExp(port));
});

test('the daemon exits with 2 for a bad flag, and with 1 for any other failure', async (t) => {
  const box = new Sandbox(t);
  for (const [args, env, expected, said] of [
    [['--stale-after', 'soon'], {}, 2, /^rollcalld: --stale-after: /],
    [['repair', '--stale-after', '1ms'], {}, 2, /^rollcalld: --stale-after: /],
    [[], { ROLLCALL_STALE_AFTER: 'soon' }, 1, /^rollcalld: ROLLCALL_STALE_AFTER: /],
    [['restore', '--', '--odd'], {}, 1, /^rollcalld: --odd is not a whole backup/],
  ]) {
    const { code, stderr } = await box.run(rollcalld, args, { env });
    assert.match(stderr, said);
    assert.equal(code, expected, stderr);
  }
});
