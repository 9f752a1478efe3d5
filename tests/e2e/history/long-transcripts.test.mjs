// A transcript that is too long to hold in memory is imported in pieces, with the same outcome.
import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { cliJson } from '../support/cli.mjs';
import { withDaemon } from '../support/daemon.mjs';
import { range } from '../support/history.mjs';
import { ClaudeTranscript, titlesFound, totalTokens } from '../support/transcripts.mjs';

// No turn then spans two quarters of an hour, which would give it a second count of tokens.
const START = Date.parse('2026-03-02T08:59:59Z');
const PADDING = ' '.repeat(30_000);
const TURNS = 320; // Of 90 KB of texts each, so several pieces.

function writeTurns(transcript, first, last) {
  for (const n of range(first, last)) {
    transcript.prompt(`Turn ${n}${PADDING}.`);
    transcript.call('Bash', { command: `echo ${n}${PADDING}.` }, { id: `toolu_${n}` }).reply(`Done ${n}.`);
  }
}

const runImport = (box, ...args) => cliJson(box, ['import', ...args], { patienceMs: 300_000 });

test('every entry comes in once and in order, also beside what the log has', async (t) => {
  const { box, api } = await withDaemon(t);
  const transcript = new ClaudeTranscript(box, { time: START });
  writeTurns(transcript, 1, TURNS);
  transcript.raw('{"type":"custom-title","customTitle":"Named at the end"}\n');
  const helper = new ClaudeTranscript(box, { time: START });
  helper.session = transcript.session;
  helper.prompt('Look around', { agentId: 'a1', isSidechain: true }).reply('Seen.');
  const helpers = join(dirname(transcript.file), transcript.session, 'subagents');
  mkdirSync(helpers, { recursive: true });
  renameSync(helper.file, join(helpers, 'agent-a1.jsonl'));

  const rehearsed = await runImport(box, '--dry-run');
  const first = await runImport(box);
  assert.deepEqual([first.conversations, first.skipped], [1, 0]);
  // The title, which comes late, is one more event.
  assert.deepEqual([rehearsed.events, first.events], [5 * TURNS + 7, 5 * TURNS + 8]);

  writeTurns(transcript, TURNS + 1, TURNS + 2);
  assert.equal((await runImport(box)).events, 10);
  const ended = await api.events({ event_type: 'turn_ended' });
  const replies = ended.map(({ data }) => data.reply).filter((reply) => reply !== 'Seen.');
  assert.deepEqual(replies, range(1, TURNS + 2).map((n) => `Done ${n}.`));
  assert.equal(await totalTokens(box), 110 * (2 * (TURNS + 2) + 1));
  assert.deepEqual(await titlesFound(box, 'seen'), ['Named at the end']);
});
