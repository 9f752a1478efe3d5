// A conversation of 130 turns, with everything that a reader has to draw.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cliJson } from './cli.mjs';
import { range } from './history.mjs';
import { ClaudeTranscript, runImport } from './transcripts.mjs';

export const RICH_REPLY = `## Findings

The *second* query is **slow**, and \`orders_by_day\` has no index. See [the plan](https://example.com/plan).

| Query | Rows | Why it is slow |
|---|---:|---|
| \`a\\|b\` | 12 | It reads the whole table of orders for each customer, and then sorts what it has read |
| totals | 40,210 | 没有索引 |

1. Add the index
   - on \`day\`
   - on \`customer\`
     1. first in staging
2. Measure again

\`\`\`sql
CREATE INDEX orders_by_day
\tON orders (day);
\`\`\`

> It may lock the table.`;

export const RIGHT_TO_LEFT = '- שלום עולם\n- עוד שורה';
export const TWO_LINES = 'cd db &&\n  make migrate';

/** Resolves to its id. Turn 75 has the word "kumquat", and so has turn 90. */
export async function importLongConversation(box) {
  const transcript = new ClaudeTranscript(box).prompt('Speed up the billing report');
  transcript.answer({ type: 'text', text: 'The plan shows a *full scan*.' }).call('Bash', { command: TWO_LINES });
  const questions = [{ question: 'Which database?', options: [{ label: 'Postgres' }] }];
  transcript.call('AskUserQuestion', { questions }, { output: 'User has answered your questions: "Which database?"="Postgres". Go on.' });
  transcript.call('Agent', { description: 'Find callers', prompt: 'List the callers' });

  const child = new ClaudeTranscript(box, { time: transcript.time, session: 'child' });
  Object.assign(child, { session: transcript.session, file: transcript.file.replace('.jsonl', '/subagents/agent-a1.jsonl') });
  mkdirSync(dirname(child.file), { recursive: true });
  writeFileSync(child.file, '');
  const aside = { isSidechain: true, agentId: 'a1' };
  child.prompt('List the callers', aside);
  child.row('assistant', { ...aside, message: { id: 'm', model: child.model, stop_reason: 'end_turn', content: [{ type: 'text', text: '- `report.py`\n- `export.py`' }] } });
  transcript.time = child.time;
  transcript.reply(RICH_REPLY);

  for (const turn of range(2, 130)) {
    transcript.prompt(`Step ${turn}`).call('Edit', { file_path: `${box.cwd}/report.py` });
    const special = { 3: RIGHT_TO_LEFT, 75: 'The kumquat table is the cause.', 90: 'Kumquats again.' }[turn];
    transcript.reply(special ?? (turn % 10 === 0 ? RICH_REPLY : `Step ${turn} is done.`));
  }
  await runImport(box);
  return (await cliJson(box, ['search', 'kumquat'])).results[0].instance_id;
}
