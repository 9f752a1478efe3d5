// Agents with addresses, and the wakes that they are sent.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { assertFields } from './checks.mjs';
import { cli } from './cli.mjs';
import { startDaemon } from './daemon.mjs';
import { eventually } from './eventually.mjs';
import { Sandbox } from './sandbox.mjs';

export const PHRASE = 'rollcall: check messages';

/** A sandbox in which even tmux's default server is a private one. */
export function wakeSandbox(t, toml = '') {
  const box = new Sandbox(t);
  box.env.TMUX_TMPDIR = box.folder('tmux');
  box.writeConfig(toml);
  return box;
}

export async function withWakes(t, toml, env) {
  const box = wakeSandbox(t, toml);
  const daemon = await startDaemon(box, [], { env });
  return { box, daemon, api: daemon.api };
}

export function envelope(type, value, adapter) {
  return {
    ROLLCALL_INSTANCE_ADDRESS_TYPE: type,
    ROLLCALL_INSTANCE_ADDRESS: value?.toString(),
    ROLLCALL_ADAPTER: adapter,
  };
}

/** An idle Claude Code conversation in the process `pid`, whose hooks run with `env`. */
export async function hookedAgent(box, api, pid, env) {
  const session_id = randomUUID();

  /** Resolves to `{told, stderr}`, where `told` is what the hook adds to the model's context. */
  async function hook(hook_event_name, fields) {
    const { code, stdout, stderr } = await cli(box, ['hook', '--harness', 'claude'], {
      input: JSON.stringify({ session_id, cwd: box.cwd, hook_event_name, ...fields }),
      env: { CLAUDE_PID: String(pid), ...env },
    });
    assert.equal(code, 0, stderr);
    return { told: stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext, stderr };
  }

  // On a busy machine a hook gives up, and what it spools has no address.
  const { id, stderr } = await eventually(async () => {
    const { told, stderr } = await hook('SessionStart', { source: 'startup' });
    return { id: /you are instance (\S+)\./.exec(told)[1], stderr };
  });

  async function enter(state, event, fields) {
    await hook(event, fields);
    await eventually(async () => assertFields(await api.instance(id), { state }));
  }

  /** Submits prompts until a hook has something to tell. */
  function hear() {
    return eventually(async () => {
      const { told } = await hook('UserPromptSubmit', { prompt: PHRASE });
      assert.ok(told, 'no hook brought a message');
      return told;
    });
  }
  return { id, stderr, hook, enter, hear };
}

export function tryWake(api, id, fields) {
  return api.post(`/v1/instances/${id}/wake`, { message: 'Merge it', ...fields });
}

/** Resolves to "immediate", or to the reason why it was not. */
export async function wake(api, id, fields) {
  const { status, text, body } = await tryWake(api, id, fields);
  assert.equal(status, 200, text);
  assert.equal(body.delivery === 'immediate', !body.reason && fields?.policy !== 'next_turn', text);
  return body.reason ?? body.delivery;
}

export async function takeMessages(api, id) {
  const { messages = [] } = await api.heartbeat(id);
  return messages.map(({ message }) => message);
}

/** A loopback server that notes what it gets. `answer` may leave a request hanging. */
export async function startReceiver(box, answer = (reply) => reply.end(), tls = undefined) {
  const receiver = { requests: [], connections: 0 };
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('connection', () => receiver.connections++);
  server.on('request', async (incoming, reply) => {
    const { method, url, headers } = incoming;
    receiver.requests.push({ method, url, headers, body: JSON.parse(await text(incoming)) });
    answer(reply);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  receiver.close = () => server.close().closeAllConnections();
  box.defer(receiver.close);
  receiver.port = server.address().port;
  receiver.url = `${tls ? 'https' : 'http'}://127.0.0.1:${receiver.port}/`;
  return receiver;
}

export const webhook = (value) => ({ type: 'webhookUrl', value });
