// The real daemon under a wrong clock. The C++ tests have the cases that take hours or days.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { cliJson, cliText } from '../support/cli.mjs';
import { wrongClock } from '../support/clock.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { keyOf } from '../support/history.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { ClaudeTranscript, hoursAgo, runImport, titlesFound } from '../support/transcripts.mjs';

const hoursOff = (time) => Math.round((Date.parse(time) - Date.now()) / 3_600_000) + 0;
const say = (api, id, prompt) => api.emit(id, 'prompt_submitted', { prompt });
const promptsIn = (api) => api.events({ event_type: 'prompt_submitted' });

for (const when of ['while the daemon runs', 'between two starts']) {
  test(`a clock that jumps 120 days ${when} erases nothing, and misdates nothing`, async (t) => {
    const box = new Sandbox(t);
    box.writeConfig('keep_words_for = "90d"');
    const clock = wrongClock(box);
    let daemon = await startDaemon(box, [], { env: clock.env });
    const { instance_id: id } = await daemon.api.register();
    await say(daemon.api, id, 'before');

    if (when === 'between two starts') await daemon.stop();
    clock.set('+120d');
    if (when === 'between two starts') daemon = await startDaemon(box, [], { env: clock.env });
    const { api } = daemon;
    await say(api, id, 'during');
    assert.equal((await api.get('/v1/health')).body.reason, 'clock_jumped');
    await sleep(3000);
    clock.set('+0');
    await say(api, id, 'after');

    const seen = (await promptsIn(api)).map(({ data, time, wall_time: wall }) => [data.prompt, hoursOff(time), wall && hoursOff(wall)]);
    assert.deepEqual(seen, [['before', 0, undefined], ['during', 0, 120 * 24], ['after', 0, undefined]]);
    assert.equal((await api.get('/v1/health')).body.reason, 'ok');
  });
}

test('where the log is ahead already, history has the true dates', async (t) => {
  const box = new Sandbox(t);
  box.writeConfig('keep_words_for = "90d"');
  await (await startDaemon(box, [], { env: wrongClock(box, '+120d').env })).stop();
  rmSync(join(box.home, 'clock'));
  const { api } = await startDaemon(box);
  const { instance_id: id } = await api.register();
  await say(api, id, 'Mend the uploader');
  new ClaudeTranscript(box, { time: hoursAgo(0.5) }).turn('Mend the downloader');
  await runImport(box);
  assert.equal(hoursOff((await promptsIn(api))[0].time), 120 * 24);

  const listed = (await cliJson(box, ['ls'])).instances.find((one) => one.instance_id === id);
  assert.equal(hoursOff(listed.last_heartbeat), 0);
  const window = ['--since', '2h', '--until', new Date(hoursAgo(-1)).toISOString()];
  assert.deepEqual((await titlesFound(box, 'mend', ...window)).sort(), ['Mend the downloader', 'Mend the uploader']);
  assert.equal((await cliJson(box, ['usage', ...window])).total.total, 110);
  assert.equal((await cliJson(box, ['recap', ...window])).conversations.length, 2);
  assert.match((await api.get('/v1/recap')).body.markdown, /Mend the uploader/);

  const folder = join(box.root, 'export');
  await cliText(box, ['export', '--out', folder]);
  await cliText(box, ['verify', folder, '--key', await keyOf(box)]);
});
