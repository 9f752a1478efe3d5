// Real Claude Code is killed in the middle of a command, and brought back.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { assertFields, idsOf } from '../e2e/support/checks.mjs';
import { cliText } from '../e2e/support/cli.mjs';
import { eventually } from '../e2e/support/eventually.mjs';
import { PATIENCE_MS, harnessCommand, modelRequests, onlyInstance } from './harnesses.mjs';
import { rollcallStep, runHarness, startHarness, withSetup } from './harnesses.mjs';

const TASK = 'Migrate the accounts table';
const COMMAND = 'sh migrate.sh';

/** Resolves to the stale instance. The command outlives Claude Code, until its marker goes. */
async function killClaudeMidCommand(box, api) {
  const marker = join(box.cwd, 'running');
  const script = 'touch running; while [ -e running ]; do sleep 0.1; done\n';
  writeFileSync(join(box.cwd, 'migrate.sh'), script);
  const steps = [{ name: 'Bash', input: { command: COMMAND } }];
  const claude = startHarness(box, 'claude', { steps, prompt: TASK });
  await eventually(() => assert.ok(existsSync(marker), claude.stdout + claude.stderr));

  const running = await onlyInstance(api, 'active');
  assertFields(running, { state: 'working', alive: true });
  // Claude Code writes its transcript a moment late. A kill before that has a test of its own.
  const transcript = () => readFileSync(running.harness.transcript_path, 'utf8');
  await eventually(() => assert.match(transcript(), /"type":"assistant"/));
  process.kill(running.process.pid, 'SIGKILL');
  const stale = await onlyInstance(api, 'stale');
  assertFields(stale, { stale_reason: 'process_gone', alive: false, ending: 'killed' });
  rmSync(marker);
  await claude.ended();
  return stale;
}

/** Runs a printed command from another folder, with `claude` leading to the scripted model. */
async function runPrinted(box, command) {
  const bin = box.folder('bin');
  const words = harnessCommand(box, 'claude', []).map((word) => `'${word}'`).join(' ');
  const script = `#!/bin/sh\nexec ${words} --cwd "$PWD" --prompt 'Go on' -- "$@"\n`;
  writeFileSync(join(bin, 'claude'), script, { mode: 0o755 });
  const options = { env: { PATH: `${bin}:${box.env.PATH}` }, cwd: bin, patienceMs: PATIENCE_MS };
  const { code, stdout, stderr } = await box.run('sh', ['-c', command], options);
  assert.equal(code, 0, stdout + stderr);
}

/** Looks in the brief itself. It leaves the task out if the harness has reloaded its transcript. */
function assertModelWasBriefed(box, id, { reloaded = false } = {}) {
  const texts = [];
  JSON.stringify(modelRequests(box), (_, value) => {
    if (typeof value === 'string' && value.includes(`# Brief of ${id}`)) texts.push(value);
    return value;
  });
  assert.ok(texts.length > 0, 'the brief did not reach the model');
  const brief = texts[0].replaceAll(/\\+n/g, '\n'); // In a tool's result it is JSON in JSON.
  assert.match(brief.split('\n## ')[0], /Its process was killed/);
  assert.match(brief, new RegExp(`## Running when it stopped\n.*${COMMAND}`));
  assert.equal(brief.includes(TASK), !reloaded, brief);
}

test('the printed command resumes a killed Claude Code under its id, with the brief', async (t) => {
  const { box, api } = await withSetup(t, 'claude');
  const { instance_id, harness } = await killClaudeMidCommand(box, api);
  const brief = await cliText(box, ['brief', instance_id]);
  assert.match(brief, new RegExp(`## Running when it stopped\n.*${COMMAND}`));

  const command = await cliText(box, ['resume', instance_id]);
  assert.ok(command.includes(`claude --resume ${harness.session_id}`), command);
  await runPrinted(box, command);
  assertFields(await onlyInstance(api, 'closed'), { instance_id });
  assertModelWasBriefed(box, instance_id, { reloaded: true });
});

test('without its transcript, Claude Code goes on from the brief alone', async (t) => {
  const { box, api } = await withSetup(t, 'claude');
  const { instance_id, harness } = await killClaudeMidCommand(box, api);
  rmSync(harness.transcript_path);

  await runPrinted(box, await cliText(box, ['resume', instance_id]));
  const resumed = await onlyInstance(api, 'closed');
  assertFields(resumed, { instance_id });
  assert.notEqual(resumed.harness.session_id, harness.session_id);
  assertModelWasBriefed(box, instance_id);
});

test('a transcript that was cut off before its first message counts as missing', async (t) => {
  const { box, api } = await withSetup(t, 'claude');
  const { instance_id, harness } = await killClaudeMidCommand(box, api);
  const [opening] = readFileSync(harness.transcript_path, 'utf8').split('\n');
  writeFileSync(harness.transcript_path, `${opening}\n`);

  await runPrinted(box, await cliText(box, ['resume', instance_id]));
  assertModelWasBriefed(box, instance_id);
});

// The printed commands for these two need a terminal, so the tests do the same headless.
test("Gemini CLI takes over Claude Code's instance through ROLLCALL_RESUME", async (t) => {
  const { box, api } = await withSetup(t, 'claude', 'gemini');
  const { instance_id } = await killClaudeMidCommand(box, api);

  await runHarness(box, 'gemini', { env: { ROLLCALL_RESUME: instance_id } });
  const resumed = await onlyInstance(api, 'closed');
  assertFields(resumed, { instance_id });
  assertFields(resumed.harness, { name: 'gemini' });
  assertModelWasBriefed(box, instance_id);
});

test("Codex takes over Claude Code's instance through resume_instance", async (t) => {
  const { box, api } = await withSetup(t, 'claude', 'codex');
  const { instance_id } = await killClaudeMidCommand(box, api);

  const steps = [rollcallStep('codex', 'resume_instance', { instance_id_hint: instance_id })];
  await runHarness(box, 'codex', { steps });
  const { instances } = await api.list();
  const kept = instances.filter(({ close_reason }) => close_reason !== 'replaced');
  assert.deepEqual(idsOf(kept), [instance_id]);
  assertFields(kept[0].harness, { name: 'codex' });
  assertModelWasBriefed(box, instance_id);
});
