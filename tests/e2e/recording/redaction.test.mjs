// Secrets reach no file and no reply, and what only looks like one is kept.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startBridge } from '../support/bridge.mjs';
import { cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { bash, dataOf, hook, onlyInstance } from '../support/hook-calls.mjs';

// Made here, so that no file holds anything like a real key.
const MARK = 'Q7ZX4';
const SECRET = MARK + createHash('sha256').update('').digest('hex').slice(0, 31) + MARK;
const pem = (edge) => `-----${edge} OPENSSH PRIVATE KEY-----`;

/** `§` is where the secret goes. */
const KINDS = [
  ...['sk-ant-api03-', 'sk-proj-', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-1', 'AIza', 'sk_live_']
    .concat(['npm_', 'hf_', 'next%3Dghp_', 'eyJhbGciOiJ.eyJzdWIiOiJ.', 'Bearer '])
    .map((prefix) => `${prefix}§`),
  `AKIA${MARK.repeat(3)}A`,
  `${pem('BEGIN')}\n§\n${pem('END')}`,
  'psql postgres://app:§@db/app',
  'git clone https://§@example.com/odin',
  'wget "https://example.com/blob?sv=1&sig=§"',
  'export PGPASSWORD=§; psql',
  'USER=app PASS=§ ./run',
  "API_KEY=$'§' ./run",
  'DB_PASSWORD="${DB_PASSWORD:-§}"',
  'ENV API_KEY §',
  'password: a&§',
  'password:                §',
  'password: str = "§"',
  '**Password:** `§`',
  'the password is §',
  'API key: §',
  '{\\"client_secret\\": \\"two §\\"}',
  '<password>§</password>',
  '- name: DB_PASSWORD\n  value: §',
  "ALTER USER app WITH PASSWORD '§'",
  'machine example.com login app password §',
  'deploy --token §',
  'run(["deploy", "--password", "§"])',
  'mysql -u root -p§ app',
  'docker login -u app -p §',
  'sshpass -p § ssh db',
  'echo § | sudo -S make install',
  'openssl rsa -passin pass:§',
  "curl 'https://example.com?a=1&b=2' \\\n  -su 'app:two §'",
  'curl -H "Authorization: Basic §"',
  'curl -H "X-Api-Key: §"',
  'curl -H "Cookie: a=1; id=§"',
  'gh secret set NAME --body §',
  'deploy --token \\\n  §',
];
const plant = (kind) => kind.replace('§', SECRET);

const LOOK_ALIKES = [
  'grep -rn "API_KEY=" src && make',
  'read -p "Password: " answer',
  'export GITHUB_TOKEN=$(gh auth token) DB_PASSWORD="$PW"',
  'set `API_KEY=` in the file',
  'psql --no-password app',
  'psql postgres://app:${PW}@db/app',
  'mysql -p"$PW" app',
  'find /var/lib/mysql -name "*.ibd" -print',
  'docker run --name mongo -p 27017:27017 -v /etc/passwd:/etc/passwd:ro next-auth:latest',
  'fix the login page after mkdir -p src/login',
  'git commit -m "auth: re-enable the password reset"',
  '--- PASS: TestLogin_2 (0.00s)',
  'PASS=0 max_tokens=4096 SSH_KEY=~/.ssh/id_ed25519 ./check --password-file pw.txt',
  'const client = { apiKey: process.env.KEY, password: string };',
  'const token = await getToken(user);',
  'docker build --secret id=npmrc,src=.npmrc .',
  'the password is wrong',
  'curl http://localhost:5173/@vite/client',
  'git show 3f786850e387550fdab836ed7e6dc881de23001b task-0123456789abcdefghijklmn',
];

function assertInNoFile(box, text) {
  const paths = readdirSync(box.home, { recursive: true }).map((name) => join(box.home, name));
  const files = paths.filter((path) => statSync(path).isFile());
  assert.deepEqual(files.filter((file) => readFileSync(file).includes(text)), []);
}

async function recorded(api, data) {
  await api.emit((await api.register()).instance_id, 'note', data);
  return (await dataOf(api, 'note')).at(-1);
}

test('each kind of secret is removed, and what is around it stays', async (t) => {
  const { api } = await withDaemon(t);
  const { texts } = await recorded(api, { texts: KINDS.map((kind) => `a ${plant(kind)} z`) });
  const isClean = (text) => /^a .*\[REDACTED\].* z$/s.test(text) && !text.includes(MARK);
  assert.deepEqual(texts.filter((text) => !isClean(text)), []);
  assert.deepEqual((await recorded(api, { texts })).texts, texts, 'a second pass changes nothing');
});

test('look-alikes are kept', async (t) => {
  const { api } = await withDaemon(t);
  const data = { texts: LOOK_ALIKES, tokens_used: 12, keyword: 'a', author: 'b', pass: 3 };
  assert.deepEqual(await recorded(api, data), data);
});

test('no way in lets a secret reach a file or a reply', async (t) => {
  const { box, api } = await withDaemon(t);
  const text = KINDS.map(plant).join('\n');
  const key = plant('ghp_§');
  const data = {
    ...{ text, [key]: 1, db: { password: SECRET }, argv: ['deploy', '--token', SECRET] },
    env: [{ name: 'DB_PASSWORD', value: SECRET }],
  };
  const replies = [await api.register({ initial_context: data, tags: [key] })];
  const id = replies[0].instance_id;
  const checkpoint = { summary: text, next_steps: [key], work_state: data };
  const bridge = startBridge(box, ['--no-presence']);
  await bridge.initialize();
  const emit = ['emit', id, '--event-type', 'note', '--event-data', JSON.stringify(data)];
  replies.push(
    await api.heartbeat(id, { current_epic: key }),
    await api.emit(id, 'note', data),
    await bridge.tool('create_checkpoint', { instance_id: id, ...checkpoint }),
    await cliText(box, emit),
    await api.close(id, { reason: key }),
  );
  const runHooks = async () => {
    await hook(box, 'UserPromptSubmit', { prompt: text });
    await hook(box, 'PermissionRequest', bash(text));
    await hook(box, 'PostToolUse', { ...bash(text), tool_response: SECRET });
    await hook(box, 'PreToolUse', { tool_name: 'Read', tool_input: { file_path: key } });
  };
  await runHooks();
  assertInNoFile(box, MARK); // Before a stop compresses the log.
  await bridge.end();
  await cliText(box, ['stop']);
  await runHooks();
  assertInNoFile(box, MARK);

  const { api: again } = await startDaemon(box);
  await eventually(async () => assert.equal((await dataOf(again, 'tool_started')).length, 2));
  for (const path of ['events', 'activity', 'instances', `instances/${id}/brief`]) {
    replies.push((await again.get(`/v1/${path}`)).text);
  }
  assert.match(JSON.stringify(replies), /export PGPASSWORD=\[REDACTED\]; psql/);
  assert.ok(!JSON.stringify(replies).includes(MARK));
});

test('a secret that straddles the trim point goes whole', async (t) => {
  const { box, api } = await withDaemon(t);
  const secrets = ['ghp_§', 'postgres://app:§@db'].map(plant);
  for (const secret of secrets) {
    const command = `${' '.repeat(3990 - secret.indexOf(MARK))}${secret} and the rest`;
    await hook(box, 'PreToolUse', bash(command));
  }
  const commands = (await dataOf(api, 'tool_started')).map((data) => data.command.trim());
  assert.deepEqual(commands, ['[REDACTED]…', 'postgres://app:[REDACTED]…']);
});

test("the user's settings hold with the daemon up, and while spooling", async (t) => {
  const { box, daemon } = await withDaemon(t);
  await daemon.stop();
  box.writeConfig(`record_prompts = false\nredact_patterns = ['acme-\\d+']\n`);
  const work = async () => {
    await hook(box, 'UserPromptSubmit', { prompt: 'private words' });
    await hook(box, 'PreToolUse', bash('open acme-4711'));
  };
  await cliText(box, ['stop']);
  await work();
  for (const text of ['private words', 'acme-4711']) assertInNoFile(box, text);
  const { api } = await startDaemon(box);
  await work();
  const { instance_id: id } = await onlyInstance(api);
  await api.emit(id, 'prompt_submitted', { prompt: 'private words' });
  await api.emit(id, 'tool_started', { tool: 'Bash', command: 'open acme-4711' });
  const values = async (type, key) => (await dataOf(api, type)).map((data) => data[key]);
  assert.deepEqual(await values('prompt_submitted', 'prompt'), Array(3).fill(undefined));
  assert.deepEqual(await values('tool_started', 'command'), Array(3).fill('open [REDACTED]'));
});
