// The model that each harness runs under, and the steps that call the tools it then offers.

const LABELS = ['Postgres', 'SQLite'];
const options = LABELS.map((label) => ({ label, description: label }));
const asking = (name, more) => (question) => ({
  name,
  input: { questions: [{ question, header: 'Choice', options, ...more }] },
});

const patch = (...lines) => ({
  name: 'apply_patch',
  input: ['*** Begin Patch', ...lines, '*** End Patch\n'].join('\n'),
});
const PATCHES = {
  write: (path, line) => patch(`*** Add File: ${path}`, `+${line}`),
  edit: (path, from, to) => patch(`*** Update File: ${path}`, '@@', `-${from}`, `+${to}`),
};

/** The longest that Codex waits for a command before it lets the model go on. */
const yield_time_ms = 30_000;

const CODEX_DIRECT = {
  harness: 'codex',
  model: 'gpt-5.5',
  shell: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms } }),
  risky: (cmd) => ({
    name: 'exec_command',
    input: { cmd, yield_time_ms, sandbox_permissions: 'require_escalated', justification: 'May I?' },
  }),
  harmless: { name: 'exec_command', input: { cmd: 'ls' } },
  ...PATCHES,
  mcp: (name, input) => ({ namespace: 'mcp__rollcall', name, input }),
  question: asking('request_user_input', { id: 'choice' }),
  delegate: (message) => ({ namespace: 'multi_agent_v1', name: 'spawn_agent', input: { message } }),
};

/** In code mode the model sends JavaScript, and that makes the call. */
function inCode({ namespace, name, input }) {
  const tool = namespace ? `${namespace}__${name}` : name;
  return { name: 'exec', input: `text(await tools.${tool}(${JSON.stringify(input)}))` };
}

const COPILOT = {
  harness: 'copilot',
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
  harmless: { name: 'glob', input: { pattern: '*' } },
  mcp: (tool, input) => ({ name: `rollcall-${tool}`, input }),
  question: (message) => ({
    name: 'ask_user',
    input: { message, requestedSchema: { properties: { choice: { type: 'string', enum: LABELS } } } },
  }),
  delegate: (prompt) => ({
    name: 'task',
    input: { agent_type: 'explore', name: 'look', description: 'Look', prompt },
  }),
};

const OPENCODE_2 = {
  harness: 'opencode',
  program: 'opencode2',
  shell: (command) => ({ name: 'shell', input: { command } }),
  harmless: { name: 'read', input: { path: '.' } },
  mcp: (tool, input) => ({
    name: 'execute',
    input: { code: `return await tools.rollcall.${tool}(${JSON.stringify(input)})` },
  }),
  question: asking('question'),
  delegate: (prompt) => ({ name: 'subagent', input: { agent: 'general', description: 'Look', prompt } }),
};
const asPatchText = (step) => (...args) => ({ name: 'patch', input: { patchText: step(...args).input } });

/**
 * The set that most of a program's users have goes by the program's name. That is the harness's,
 * unless `program` names another version of it.
 *
 * `shell` runs a command, and `risky` asks for permission to, if `shell` never does. `harmless`
 * needs none. `write` makes a file of one line, and `edit` replaces that line. `mcp` calls a tool of
 * the bridge. Some sets have `question`, which waits for the person's answer, and `delegate`, which
 * starts a sub-agent.
 */
export const TOOL_SETS = {
  claude: {
    harness: 'claude',
    model: 'claude-opus-5-6',
    shell: (command) => ({ name: 'Bash', input: { command } }),
    harmless: { name: 'Bash', input: { command: 'ls' } },
    write: (file_path, line) => ({ name: 'Write', input: { file_path, content: `${line}\n` } }),
    edit: (file_path, old_string, new_string) => ({
      name: 'Edit',
      input: { file_path, old_string, new_string },
    }),
    mcp: (tool, input) => ({ name: `mcp__rollcall__${tool}`, input }),
    question: asking('AskUserQuestion', { multiSelect: false }),
    delegate: (prompt) => ({
      name: 'Agent',
      input: { description: 'Look', prompt, subagent_type: 'general-purpose' },
    }),
  },
  codex: {
    harness: 'codex',
    model: 'gpt-6.3-astra',
    shell: (command) => inCode(CODEX_DIRECT.shell(command)),
    risky: (command) => inCode(CODEX_DIRECT.risky(command)),
    harmless: inCode(CODEX_DIRECT.harmless),
    write: (path, line) => inCode(CODEX_DIRECT.write(path, line)),
    edit: (path, from, to) => inCode(CODEX_DIRECT.edit(path, from, to)),
    mcp: (tool, input) => inCode(CODEX_DIRECT.mcp(tool, input)),
    delegate: (message) => ({
      namespace: 'collaboration',
      name: 'spawn_agent',
      input: { task_name: 'look', message, fork_turns: 'none' },
    }),
  },
  'codex-gpt-5.5': CODEX_DIRECT,
  copilot: {
    ...COPILOT,
    model: 'claude-sonnet-4.5',
    write: (path, line) => ({ name: 'create', input: { path, file_text: `${line}\n` } }),
    edit: (path, old_str, new_str) => ({ name: 'edit', input: { path, old_str, new_str } }),
  },
  'copilot-gpt-5.5': { ...COPILOT, model: 'gpt-5.5', ...PATCHES },
  gemini: {
    harness: 'gemini',
    model: 'gemini-3.8-flash',
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    harmless: { name: 'list_directory', input: { dir_path: '.' } },
    write: (file_path, line) => ({ name: 'write_file', input: { file_path, content: `${line}\n` } }),
    edit: (file_path, old_string, new_string) => ({
      name: 'replace',
      input: { file_path, old_string, new_string, instruction: 'Reword it' },
    }),
    mcp: (tool, input) => ({ name: `mcp_rollcall_${tool}`, input }),
    question: asking('ask_user', { type: 'choice' }),
  },
  opencode: {
    harness: 'opencode',
    model: 'anthropic/claude-sonnet-4-5',
    shell: (command) => ({ name: 'bash', input: { command } }),
    harmless: { name: 'read', input: { filePath: '.' } },
    write: (filePath, line) => ({ name: 'write', input: { filePath, content: `${line}\n` } }),
    edit: (filePath, oldString, newString) => ({
      name: 'edit',
      input: { filePath, oldString, newString },
    }),
    mcp: (tool, input) => ({ name: `rollcall_${tool}`, input }),
    question: asking('question'),
    delegate: (prompt) => ({
      name: 'task',
      input: { description: 'Look', prompt, subagent_type: 'general' },
    }),
  },
  opencode2: {
    ...OPENCODE_2,
    model: 'anthropic/claude-sonnet-4-5',
    write: (path, line) => ({ name: 'write', input: { path, content: `${line}\n` } }),
    edit: (path, oldString, newString) => ({ name: 'edit', input: { path, oldString, newString } }),
  },
  'opencode2-gpt-5.5': {
    ...OPENCODE_2,
    model: 'openai/gpt-5.5',
    write: asPatchText(PATCHES.write),
    edit: asPatchText(PATCHES.edit),
  },
};

export const programOf = (name) => TOOL_SETS[name].program ?? TOOL_SETS[name].harness;

/** One name for each program. */
export const USUAL_SETS = Object.keys(TOOL_SETS).filter((name) => name === programOf(name));
