// read, and the words that it needs kept.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startAgent } from '../support/agents.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon, withDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { range } from '../support/history.mjs';
import { importLongConversation } from '../support/long-conversation.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { privateTmux } from '../support/tmux.mjs';
import { ClaudeTranscript, runImport, titlesFound } from '../support/transcripts.mjs';

function assertHas(text, ...pieces) {
  for (const piece of pieces) assert.ok(text.includes(piece), `${piece}\nis not in\n${text.slice(0, 2500)}`);
}

test('a long conversation is read in order, as text and as Markdown', async (t) => {
  const { box } = await withDaemon(t);
  await importLongConversation(box);
  const text = await cliText(box, ['read', 'billing']);
  assert.match(text, /> Speed up.*shows a full scan.*Question: Which database\?\n\n> Postgres\n.*│ > List the callers.*│ • report\.py.*Findings.*Prompt 130 /s);
  assertHas(text, 'totals  40,210  没有索引', '1. Add the index\n   • on day\n   • on customer\n     1. first in staging\n2. Measure', '        ON orders', 'the plan (https://example.com/plan)', '1 tool call; changed report.py');
  assertHas(await cliText(box, ['read', 'billing', '--tools']), 'Bash: cd db &&\n      make migrate');

  const shared = await cliText(box, ['read', 'billing', '--markdown', '--tools']);
  assertHas(shared, '# Speed up the billing report\n', '| --- | ---: | --- |\n| `a\\|b` | 12 |', '   - on `customer`\n     1. first', '```sql\nCREATE', '- Bash:\n  ```\n  cd db &&', '> - `report.py`');
  assert.equal((await cliJson(box, ['read', 'billing'])).passages.filter(({ kind }) => kind === 'prompt').length, 130);
  assert.equal((await cli(box, ['read', 'billing', '--at', 'end'])).code, 2);
});

test('the command that search gives opens a pager at the match, and tables fit', async (t) => {
  const { box } = await withDaemon(t);
  await importLongConversation(box);
  const hit = await cliText(box, ['search', 'billing', 'cause']);
  assertHas(hit, 'reply: The kumquat table is the cause.');
  const tmux = privateTmux(box);
  await tmux('-u', 'new-session', '-d', '-x', '60', '-y', '150', `LANG=C.UTF-8 ${/rollcall read .*/.exec(hit)[0]}`);
  await eventually(async () => {
    const screen = await tmux('-u', 'capture-pane', '-p');
    assert.match(screen, /^The kumquat table is the cause/);
    assert.match(screen, /\na\|b +12 {2}It reads the whole.*\n {16}\w.*\ntotals/s);
  });
});

test('recorded text stays text', async (t) => {
  const { box, api } = await withDaemon(t);
  const hostile = '![a](https://example.com/a.png) [b](javascript:alert(1)) <script>x</script> \x1b]0;title\x07\n\n[c]: https://example.com\n\n[c]\n\n```\nnever closed';
  new ClaudeTranscript(box).turn(`# Hostile ${hostile}`, hostile).turn('Next', `${'> '.repeat(200)}deep`);
  await runImport(box);
  for (const flags of [[], ['--markdown']]) assert.doesNotMatch(await cliText(box, ['read', 'hostile', ...flags]), /[\x07\x1b]/);

  // Read again as Markdown, what is shared has no link, and the open fence has swallowed nothing.
  const shared = await cliText(box, ['read', 'hostile', '--markdown']);
  assert.doesNotMatch(shared, /(?<!\\)<script/);
  const { instance_id } = await api.register();
  await api.emit(instance_id, 'turn_ended', { reply: shared });
  const [{ markdown }] = (await cliJson(box, ['read', instance_id])).passages;
  const count = (wanted) => markdown.filter(({ kind }) => kind === wanted).length;
  assert.deepEqual([count('link'), count('heading'), count('code_block')], [0, 3, 1]);
});

test("files' names keep their stars and underscores", async (t) => {
  const { box } = await withDaemon(t);
  const names = 'See __init__.py, src/*.ts and lib/*.ts, **/*.py and **/*.js, *.cc and *.h, not ~~md5~~';
  new ClaudeTranscript(box).turn('Names', `${names}, **/usr/bin** and AT&amp;T`);
  await runImport(box);
  assertHas(await cliText(box, ['read', 'names']), `${names}, /usr/bin and AT&T`);
});

test('a reply that is cut in a code block keeps both of its ends readable', async (t) => {
  const { box } = await withDaemon(t);
  new ClaudeTranscript(box).turn('Dump it', `Here:\n\n\`\`\`\n${'a line of code\n'.repeat(5000)}\`\`\`\n\nIs that **all**?`);
  await runImport(box);
  assert.match(await cliText(box, ['read', 'dump']), /\n {4}a line of code\n.*\nIs that all\?\n$/s);
});

test('a conversation of several pages is read whole', async (t) => {
  const { box, api } = await withDaemon(t);
  const { instance_id } = await api.register();
  for (const n of range(1, 150)) await api.emit(instance_id, 'note', { text: `${n}:${'x '.repeat(20_000)}` });
  const text = await cliText(box, ['read', instance_id, '--tools']);
  assert.deepEqual([...text.matchAll(/text=(\d+):/g)].map(([, n]) => Number(n)), range(1, 150));
});

test('every word of a conversation is found', async (t) => {
  const { box } = await withDaemon(t);
  await importLongConversation(box);
  new ClaudeTranscript(box).turn(`Why\n${'a line of a log\n'.repeat(400)}does the walrus fail? 🦭`);
  await runImport(box);
  for (const words of ['full scan', 'which database', 'postgres'])
    assert.deepEqual(await titlesFound(box, words), ['Speed up the billing report'], words);
  for (const words of ['walrus', '🦭']) assert.equal((await titlesFound(box, words)).length, 1, words);
});

async function sayWhileWorking(box) {
  const transcript = new ClaudeTranscript(box, { time: Date.now() - 1000 });
  const agent = await startAgent(box, { session: transcript.session, file: transcript.file });
  await agent.hook('UserPromptSubmit', { prompt: 'Look' });
  transcript.time = Date.now() - 990;
  transcript.prompt('Look').answer({ type: 'text', text: `The key ghp_${'a1B2'.repeat(9)} is stale.` });
  transcript.call('Bash', { command: 'ls' }, { output: 'tool output' }).reply('Done.');
  await agent.hook('Stop', { last_assistant_message: 'Done.' });
  return agent;
}

test('what is said between calls is kept once, without secrets, live or imported', async (t) => {
  const { box, api } = await withDaemon(t);
  await sayWhileWorking(box);
  const said = async () => (await api.events({ event_type: 'instance_said' })).map(({ data }) => data.text);
  await eventually(async () => assert.match((await said()).join('|'), /^The key \S*redacted\S*[^|]* is stale\.$/i));
  await runImport(box);
  assert.equal((await said()).length, 1);
  assert.doesNotMatch(JSON.stringify(await api.events()), /a1B2|tool output/);
});

test('it follows record_replies', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('record_replies = false');
  const { api } = await startDaemon(box);
  await sayWhileWorking(box);
  await eventually(async () => assert.ok((await api.events({ event_type: 'instance_usage' })).length > 0));
  await runImport(box);
  assert.doesNotMatch(JSON.stringify(await api.events()), /is stale/);
});

test('an import adds those words to a conversation that lacks them', async (t) => {
  const { box, api } = await withDaemon(t);
  const first = new ClaudeTranscript(box);
  const { time, session } = first;
  first.prompt('Look').row('system').call('Bash', { command: 'ls' }, { id: 'one' }).reply('Done.', { id: 'last' });
  await runImport(box);
  const again = new ClaudeTranscript(box, { time, session }).prompt('Look').answer({ type: 'text', text: 'It is DNS.' });
  again.call('Bash', { command: 'ls' }, { id: 'one' }).reply('Done.', { id: 'last' });
  await runImport(box);
  assert.match(await cliText(box, ['read', 'look']), /> Look\n\nIt is DNS\.\n\n· 1 tool call\n\nDone\.\n$/);
  assert.equal((await api.events({ event_type: 'instance_said' })).length, 1);
});
