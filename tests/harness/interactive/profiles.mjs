// What differs between the harnesses in a terminal: what lets each start, and what it shows.

export function modelVariables(url) {
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    SCRIPTED_MODEL_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'dummy',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
  };
}

const options = ['Postgres', 'SQLite'].map((label) => ({ label, description: label }));
const asking = (name, more) => (question) => ({
  name,
  input: { questions: [{ question, header: 'Choice', options, ...more }] },
});

/**
 * `files` gives the settings, by path, of a person who has signed in and trusts `folders`. `ready`
 * is on the screen when it takes a prompt. `shell` is the step that runs a command; with the flags
 * `careful`, `risky` is one that needs permission, and with `trusting` none does. `question` is the
 * step that asks one.
 */
export const PROFILES = {
  claude: {
    files: ({ HOME, CLAUDE_CONFIG_DIR = HOME }, folders) => ({
      [`${CLAUDE_CONFIG_DIR}/.claude.json`]: JSON.stringify({
        hasCompletedOnboarding: true,
        theme: 'dark',
        customApiKeyResponses: { approved: ['dummy'], rejected: [] },
        projects: Object.fromEntries(folders.map((at) => [at, { hasTrustDialogAccepted: true }])),
      }),
    }),
    ready: /Instance: /,
    quit: '/exit',
    shell: (command) => ({ name: 'Bash', input: { command } }),
    careful: ['--permission-mode', 'default'],
    risky: (command) => PROFILES.claude.shell(command),
    trusting: ['--allowedTools', 'Bash,Agent'],
    harmless: { name: 'Bash', input: { command: 'ls' } },
    question: asking('AskUserQuestion', { multiSelect: false }),
    screens: { waiting: /esc to cancel/, working: /esc to interrupt/ },
  },
  codex: {
    files: ({ HOME, CODEX_HOME = `${HOME}/.codex` }, folders, url) => ({
      [`${CODEX_HOME}/config.toml`]: [
        'model = "scripted"',
        'model_provider = "scripted"',
        'check_for_update_on_startup = false',
        '[model_providers.scripted]',
        'name = "scripted"',
        `base_url = "${url}/v1"`,
        'env_key = "SCRIPTED_MODEL_KEY"',
        'wire_api = "responses"',
        '[features]',
        'default_mode_request_user_input = true',
        // Or its sandbox, killed during a command, leaves an empty .git and more in /tmp.
        '[sandbox_workspace_write]',
        'exclude_slash_tmp = true',
        ...folders.map((at) => `[projects."${at}"]\ntrust_level = "trusted"\n`),
      ].join('\n'),
    }),
    ready: /← for agents/,
    quit: '/quit',
    shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
    careful: ['-s', 'read-only', '-a', 'on-request'],
    risky: (cmd) => ({
      name: 'exec_command',
      input: { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?' },
    }),
    trusting: ['--dangerously-bypass-approvals-and-sandbox'],
    harmless: { name: 'exec_command', input: { cmd: 'ls' } },
    question: asking('request_user_input', { id: 'choice' }),
    screens: { waiting: /enter to (confirm|submit)/, working: /esc to interrupt/ },
  },
  gemini: {
    files: ({ HOME }) => ({
      [`${HOME}/.gemini/settings.json`]: JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        model: { name: 'gemini-2.5-flash' },
      }),
    }),
    ready: /1 MCP server[^]*Type your message/,
    quit: '/quit',
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    careful: [],
    risky: (command) => PROFILES.gemini.shell(command),
    trusting: ['--approval-mode', 'yolo'],
    harmless: { name: 'list_directory', input: { dir_path: '.' } },
    question: asking('ask_user', { type: 'choice' }),
    screens: { waiting: /Allow execution|Enter to select/, working: /esc to cancel/ },
  },
};
