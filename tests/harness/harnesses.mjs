// Runs a real harness in a sandbox, against a scripted model. Each `name` is that of a tool set.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseLines } from '../e2e/support/api.mjs';
import { TOOL_PREFIX } from '../e2e/support/bridge.mjs';
import { cliText } from '../e2e/support/cli.mjs';
import { withDaemon } from '../e2e/support/daemon.mjs';
import { eventually } from '../e2e/support/eventually.mjs';
import { rollcall } from '../e2e/support/programs.mjs';
import { INSTALLED } from './installed.mjs';
import { isOpenAiResult } from './requests.mjs';
import { TOOL_SETS, programOf } from './tool-sets.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));

/** Longer than run-harness's own timeout, so that it is the one to end a stuck harness. */
export const PATIENCE_MS = Number(process.env.ROLLCALL_PATIENCE_MS ?? 120_000);

const requestsFile = (box) => join(box.root, 'requests.jsonl');
const jsonSettings = (server) => JSON.stringify({ mcpServers: { rollcall: server } });
const anthropicResults = ({ messages = [] }) =>
  messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');

const HARNESSES = {
  claude: {
    settingsFile: '.claude.json',
    settings: (server) => jsonSettings({ type: 'stdio', ...server }),
    allow: (names) => ['--allowedTools', names.join(',')],
    toolResults: anthropicResults,
  },
  codex: {
    settingsFile: '.codex/config.toml',
    settings: ({ command, args }) => `[mcp_servers.rollcall]
      command = ${JSON.stringify(command)}
      args = ${JSON.stringify(args)}
      env_vars = ["ROLLCALL_LISTEN"]\n`,
    allow: () => [],
    toolResults: ({ input = [] }) => input.filter(isOpenAiResult),
  },
  copilot: {
    settingsFile: '.copilot/mcp-config.json',
    settings: (server) => jsonSettings({ type: 'stdio', ...server }),
    allow: () => ['--allow-all-tools'],
    toolResults: anthropicResults,
  },
  gemini: {
    settingsFile: '.gemini/settings.json',
    settings: jsonSettings,
    allow: (names) => ['--allowed-tools', names.join(',')],
    toolResults: ({ contents = [] }) =>
      contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
  },
  opencode: {
    settingsFile: '.config/opencode/opencode.json',
    settings: ({ command, args }) =>
      JSON.stringify({ mcp: { rollcall: { type: 'local', command: [command, ...args] } } }),
    allow: () => [],
    toolResults: anthropicResults,
  },
};

const harnessOf = (name) => HARNESSES[TOOL_SETS[name].harness];

/** A daemon, a git repository, and the harnesses as `rollcall setup` leaves them. */
export async function withSetup(t, ...names) {
  const { box, api } = await withDaemon(t);
  await box.run('git', ['init', '--quiet']);
  for (const name of names) await cliText(box, ['setup', TOOL_SETS[name].harness]);
  return { box, api };
}

/** Waits until the roll holds one instance and no other, with this status. */
export function onlyInstance(api, status) {
  return eventually(async () => {
    const { instances } = await api.list();
    assert.deepEqual(instances.map((instance) => instance.status), [status]);
    return instances[0];
  });
}

export function addBridge(box, name) {
  const { settingsFile, settings } = harnessOf(name);
  const path = join(box.userHome, settingsFile);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, settings({ command: rollcall, args: ['mcp', '--home', box.home] }));
}

/** Writes the model's script, and gives the start of a command line that runs the harness on it. */
export function harnessCommand(box, name, steps) {
  const { model } = TOOL_SETS[name];
  const stepsFile = join(box.root, 'steps.json');
  writeFileSync(stepsFile, JSON.stringify(steps));
  writeFileSync(requestsFile(box), '');
  return [
    ...[join(HERE, 'run-harness'), programOf(name), '--modules', INSTALLED, '--home', box.userHome],
    ...['--model', model, '--steps', stepsFile, '--requests', requestsFile(box)],
  ];
}

/** The bodies of the requests that the model got in the latest run. */
export function modelRequests(box) {
  return parseLines(readFileSync(requestsFile(box), 'utf8')).map(({ body }) => body);
}

/** Starts a harness whose model takes `steps`, all of them allowed. */
export function startHarness(box, name, { steps = [], prompt = 'say hi', args = [], env } = {}) {
  const [program, ...words] = harnessCommand(box, name, steps);
  const allowed = steps.length > 0 ? harnessOf(name).allow(steps.map((step) => step.name)) : [];
  words.push('--cwd', box.cwd, '--prompt', prompt, '--', ...allowed, ...args);
  const child = box.spawn(program, words, { env });
  box.defer(() => child.kill('SIGTERM')); // Its trap ends the model and the harness.
  return child;
}

export async function runHarness(box, name, options) {
  const ending = await startHarness(box, name, options).ended(PATIENCE_MS);
  assert.equal(ending.code, 0, ending.stdout + ending.stderr);
  return ending;
}

export function rollcallStep(name, tool, input = {}) {
  return TOOL_SETS[name].mcp(TOOL_PREFIX + tool, input);
}

/** Makes the `[tool, input]` calls, and resolves to what the model was shown of each, as JSON. */
export async function converse(box, name, calls) {
  const steps = calls.map(([tool, input]) => rollcallStep(name, tool, input));
  const ending = await runHarness(box, name, { steps });

  // Each request repeats the conversation so far, but harnesses also make requests on the side.
  const shown = modelRequests(box)
    .map(harnessOf(name).toolResults)
    .find((results) => results.length === calls.length);
  assert.ok(shown, `the model did not get ${calls.length} results:\n${ending.stderr}`);
  return shown.map((result) => JSON.stringify(result));
}
