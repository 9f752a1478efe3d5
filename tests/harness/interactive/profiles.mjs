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
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_TYPE: 'anthropic',
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'claude-sonnet-4.5',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    // OpenCode installs a package beside its plugins as it starts.
    npm_config_offline: 'true',
  };
}

const LABELS = ['Postgres', 'SQLite'];
const options = LABELS.map((label) => ({ label, description: label }));
const asking = (name, more) => (question) => ({
  name,
  input: { questions: [{ question, header: 'Choice', options, ...more }] },
});

/**
 * `files` gives the settings, by path, of a person who has signed in and trusts `folders`. `ready`
 * is on the screen when it takes a prompt. `shell` is the step that runs a command; with the flags
 * `careful`, `risky` is one that needs permission, and with `trusting` none does. `question` is the
 * step that asks one. `escapes` is how many presses of Esc interrupt a turn, if not one.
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
    trusting: ['--permission-mode', 'default', '--allowedTools', 'Bash,Agent'],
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
  copilot: {
    files: ({ HOME, COPILOT_HOME = `${HOME}/.copilot` }, folders) => ({
      [`${COPILOT_HOME}/config.json`]: JSON.stringify({ trustedFolders: folders }),
    }),
    ready: /\/ commands · \? help/,
    quit: '/exit',
    shell: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
    careful: [],
    risky: (command) => PROFILES.copilot.shell(command),
    trusting: ['--allow-all-tools'],
    harmless: { name: 'glob', input: { pattern: '*' } },
    question: (message) => ({
      name: 'ask_user',
      input: {
        message,
        requestedSchema: { properties: { choice: { type: 'string', enum: LABELS } } },
      },
    }),
    escapes: 2,
    screens: { waiting: /enter (to select|accept)/, working: /esc (again to )?(interrupt|edit prompt)/ },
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
  opencode: {
    files: ({ HOME, XDG_CONFIG_HOME = `${HOME}/.config` }, folders, url) => ({
      [`${XDG_CONFIG_HOME}/opencode/opencode.json`]: JSON.stringify({
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'dummy' } } },
        autoupdate: false,
        // Or the scripted model would call every conversation "done".
        agent: { title: { disable: true } },
        // It has no flag to make it ask.
        permission: { bash: { 'touch *': 'ask' } },
      }),
    }),
    ready: /ctrl\+p commands/,
    quit: '/exit',
    shell: (command) => ({ name: 'bash', input: { command } }),
    careful: [],
    risky: (command) => PROFILES.opencode.shell(command),
    trusting: ['--auto'],
    harmless: { name: 'read', input: { filePath: '.' } },
    question: asking('question'),
    escapes: 2,
    screens: { waiting: /enter (confirm|submit)/, working: /esc (again to )?interrupt/ },
  },
};
