// Runs a real harness in a sandbox, with a scripted model that calls rollcall's tools.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseLines } from '../e2e/support/api.mjs';
import { TOOL_PREFIX } from '../e2e/support/bridge.mjs';
import { rollcall } from '../e2e/support/programs.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));

/** Longer than run-harness's own timeout, so that it is the one to end a stuck harness. */
const PATIENCE_MS = 120_000;

const jsonSettings = (server) => JSON.stringify({ mcpServers: { rollcall: server } });

export const HARNESSES = {
  claude: {
    settingsFile: '.claude.json',
    settings: (server) => jsonSettings({ type: 'stdio', ...server }),
    address: (tool) => ({ name: `mcp__rollcall__${tool}` }),
    allow: (names) => ['--allowedTools', names.join(',')],
    toolResults: ({ messages = [] }) =>
      messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
  },
  codex: {
    settingsFile: '.codex/config.toml',
    settings: ({ command, args }) => `[mcp_servers.rollcall]
      command = ${JSON.stringify(command)}
      args = ${JSON.stringify(args)}
      env_vars = ["ROLLCALL_LISTEN"]\n`,
    address: (tool) => ({ namespace: 'mcp__rollcall', name: tool }),
    allow: () => [],
    toolResults: ({ input = [] }) => input.filter(({ type }) => type === 'function_call_output'),
  },
  gemini: {
    settingsFile: '.gemini/settings.json',
    settings: jsonSettings,
    address: (tool) => ({ name: `mcp_rollcall_${tool}` }),
    allow: (names) => ['--allowed-tools', names.join(',')],
    toolResults: ({ contents = [] }) =>
      contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
  },
};

export function addBridge(box, name) {
  const { settingsFile, settings } = HARNESSES[name];
  const path = join(box.userHome, settingsFile);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, settings({ command: rollcall, args: ['mcp', '--home', box.home] }));
}

/** Makes the `[tool, input]` calls, and resolves to what the model was shown of each, as JSON. */
export async function converse(box, name, calls) {
  const { address, allow, toolResults } = HARNESSES[name];
  const steps = calls.map(([tool, input]) => ({ ...address(TOOL_PREFIX + tool), input }));
  const stepsFile = join(box.root, 'steps.json');
  const requestsFile = join(box.root, 'requests.jsonl');
  writeFileSync(stepsFile, JSON.stringify(steps));
  writeFileSync(requestsFile, '');

  const args = [
    ...[name, '--modules', HERE, '--home', box.userHome, '--cwd', box.cwd],
    ...['--steps', stepsFile, '--requests', requestsFile],
    ...['--', ...allow(steps.map((step) => step.name))],
  ];
  const ending = await box.run(join(HERE, 'run-harness'), args, { patienceMs: PATIENCE_MS });
  assert.equal(ending.code, 0, ending.stdout + ending.stderr);

  // Each request repeats the conversation so far, but harnesses also make requests on the side.
  const shown = parseLines(readFileSync(requestsFile, 'utf8'))
    .map(({ body }) => toolResults(body))
    .find((results) => results.length === calls.length);
  assert.ok(shown, `the model did not get ${calls.length} results:\n${ending.stderr}`);
  return shown.map((result) => JSON.stringify(result));
}
