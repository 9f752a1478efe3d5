// What differs between the harnesses in a terminal: what lets each start, and what it shows.

/**
 * `files` gives the settings, by path, of a person who has signed in, trusts `folders` and has
 * chosen the `model` at `url`. `variables` gives the rest of that. `ready` is on the screen when it
 * takes a prompt. With the flags `careful` it asks before a risky command, and with `trusting` it
 * never does. `escapes` is how many presses of Esc interrupt a turn, if not one.
 */
export const PROFILES = {
  claude: {
    files: ({ HOME, CLAUDE_CONFIG_DIR }, { folders, model }) => ({
      [`${CLAUDE_CONFIG_DIR ?? `${HOME}/.claude`}/settings.json`]: JSON.stringify({ model }),
      [`${CLAUDE_CONFIG_DIR ?? HOME}/.claude.json`]: JSON.stringify({
        hasCompletedOnboarding: true,
        theme: 'dark',
        customApiKeyResponses: { approved: ['dummy'], rejected: [] },
        projects: Object.fromEntries(folders.map((at) => [at, { hasTrustDialogAccepted: true }])),
      }),
    }),
    variables: ({ url }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    ready: /-PS-[0-9a-f]{6}( \|| {2}| *\n)|rollcall: no answer/,
    quit: '/exit',
    careful: ['--permission-mode', 'default'],
    trusting: ['--permission-mode', 'default', '--allowedTools', 'Bash,Agent,Write,Edit'],
    screens: { waiting: /esc to cancel/, working: /esc to interrupt/ },
  },
  codex: {
    files: ({ HOME, CODEX_HOME = `${HOME}/.codex` }, { folders, url, model }) => ({
      [`${CODEX_HOME}/config.toml`]: [
        `model = "${model}"`,
        'model_provider = "scripted"',
        'check_for_update_on_startup = false',
        '[model_providers.scripted]',
        'name = "scripted"',
        `base_url = "${url}/v1"`,
        'env_key = "SCRIPTED_MODEL_KEY"',
        'wire_api = "responses"',
        // Or it opens with an offer of the newer model.
        '[notice.model_migrations]',
        '"gpt-5.5" = "gpt-6-sol"',
        // Or it spends five seconds at each exit trying to send them.
        '[analytics]',
        'enabled = false',
        '[features]',
        'default_mode_request_user_input = true',
        // Or its sandbox, killed during a command, leaves an empty .git and more in /tmp.
        '[sandbox_workspace_write]',
        'exclude_slash_tmp = true',
        ...folders.map((at) => `[projects."${at}"]\ntrust_level = "trusted"\n`),
      ].join('\n'),
    }),
    variables: () => ({ SCRIPTED_MODEL_KEY: 'dummy' }),
    ready: /← for agents/,
    quit: '/quit',
    careful: ['-s', 'read-only', '-a', 'on-request'],
    trusting: ['--dangerously-bypass-approvals-and-sandbox'],
    screens: { waiting: /enter to (confirm|submit)/, working: /esc to interrupt/ },
  },
  copilot: {
    files: ({ HOME, COPILOT_HOME = `${HOME}/.copilot` }, { folders }) => ({
      [`${COPILOT_HOME}/config.json`]: JSON.stringify({ trustedFolders: folders }),
    }),
    variables: ({ url, model }) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_MODEL: model,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      ...(model.startsWith('gpt-')
        ? {
            COPILOT_PROVIDER_TYPE: 'openai',
            COPILOT_PROVIDER_WIRE_API: 'responses',
            COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
          }
        : { COPILOT_PROVIDER_TYPE: 'anthropic', COPILOT_PROVIDER_BASE_URL: url }),
    }),
    ready: /\/ commands · \? help/,
    quit: '/exit',
    careful: [],
    trusting: ['--allow-all-tools'],
    escapes: 2,
    screens: { waiting: /enter (to select|accept)/, working: /esc (again to )?(interrupt|edit prompt)/ },
  },
  gemini: {
    files: ({ HOME }, { model }) => ({
      [`${HOME}/.gemini/settings.json`]: JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        model: { name: model },
      }),
    }),
    variables: ({ url }) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: 'dummy',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    }),
    ready: /\d MCP server[^]*Type your message/,
    quit: '/quit',
    careful: [],
    trusting: ['--approval-mode', 'yolo'],
    screens: { waiting: /Allow execution|Enter to select/, working: /esc to cancel/ },
  },
  opencode: {
    files: ({ HOME, XDG_CONFIG_HOME = `${HOME}/.config` }, { url, model }) => ({
      [`${XDG_CONFIG_HOME}/opencode/opencode.json`]: JSON.stringify({
        model,
        provider: { [model.split('/')[0]]: { options: { baseURL: `${url}/v1`, apiKey: 'dummy' } } },
        autoupdate: false,
        // Or the scripted model would call every conversation "done".
        agent: { title: { disable: true } },
        // It has no flag to make it ask.
        permission: { bash: { 'touch *': 'ask' } },
      }),
    }),
    // It installs a package beside its plugins as it starts.
    variables: () => ({ OPENCODE_DISABLE_MODELS_FETCH: '1', npm_config_offline: 'true' }),
    // Version 2 takes no prompt until it shows its model, at the foot of the box.
    ready: /┃ +Build.* · .*\n +╹[^]*ctrl\+p commands/,
    quit: '/exit',
    careful: [],
    trusting: ['--auto'],
    escapes: 2,
    screens: { waiting: /enter (confirm|submit)/, working: /esc (again to )?interrupt/ },
  },
};
