// The fleet forgets too.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertFields } from '../support/checks.mjs';
import { cli, cliJson, cliText } from '../support/cli.mjs';
import { startDaemon } from '../support/daemon.mjs';
import { eventually } from '../support/eventually.mjs';
import { Host, startFleet, streamOf } from '../support/fleet.mjs';
import { assertFailed, writeNotes } from '../support/history.mjs';
import { MadeUpHost } from '../support/made-up-host.mjs';
import { request } from '../support/nats-client.mjs';
import { startNats } from '../support/nats.mjs';
import { rollcalld } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';
import { NAME, filesHolding } from '../support/traces.mjs';

const erase = (host, text = NAME) => cliJson(host.box, ['erase', '--contains', text, '--yes']);
const streamsIn = async (nats) => (await request(nats, '$JS.API.STREAM.NAMES')).streams;
const untilForgotten = (folder) => eventually(() => assert.deepEqual(filesHolding(folder), []));
const leafOf = (line) => createHash('sha256').update('\x00').update(line).digest('base64');

describe('erasing in a fleet', { concurrency: 2 }, () => {
  test('followers forget, present or away, and so does NATS; a new one verifies it all', async (t) => {
    const { nats, hosts: [ash, birch, cedar] } = await startFleet(t, ['ash', 'birch', 'cedar']);
    const { instance_id: id } = await ash.api.register();
    await ash.api.emit(id, 'prompt_submitted', { prompt: NAME });
    for (const follower of [birch, cedar]) await follower.untilLevelWith(ash);
    await cedar.daemon.stop();
    await ash.api.emit(id, 'note', { text: NAME });
    await birch.untilLevelWith(ash);
    for (const folder of [nats.store, birch.box.home, cedar.box.home]) {
      assert.notDeepEqual(filesHolding(folder), []);
    }

    await erase(ash);
    await ash.until('ash', { erasing: undefined, lag: 0 });
    await untilForgotten(nats.store);
    await ash.api.emit(id, 'note', { text: 'afterwards' });
    await cedar.start();
    const elm = await new Host(t, 'elm', nats.url).start();
    for (const follower of [birch, cedar, elm]) {
      await follower.untilLevelWith(ash);
      await follower.until('ash', { erasing: undefined, problem: undefined, refused_batches: 0 });
      assert.deepEqual(filesHolding(follower.box.home), []);
      assertFields(await follower.api.instance(id, { host: 'ash' }), { title: '[ERASED]' });
      assertFields(await cliJson(follower.box, ['verify', '--host', 'ash']), { erased: 2 });
    }
    const dir = join(elm.box.root, 'audit');
    await cliText(elm.box, ['export', '--host', 'ash', '--out', dir]);
    await cliText(elm.box, ['verify', dir, '--key', ash.key]);
    const ofOneProject = ['export', '--host', 'ash', '--project', 'odin', '--out', `${dir}2`];
    assertFailed(await cli(elm.box, ofOneProject), /own host/);
  });

  test('a long log in small messages is replaced twice, across an outage, and restores', async (t) => {
    const nats = await startNats(new Sandbox(t), 'max_payload: 131072');
    const ash = await new Host(t, 'ash', nats.url).start();
    const { instance_id: id } = await ash.api.register();
    await writeNotes(ash.api, id, { writers: 10, each: 110, data: { text: NAME, n: [...Array(60).keys()] } });
    await ash.api.emit(id, 'note', { text: 'second' });
    await ash.untilShipped();
    await nats.stop();
    await erase(ash);
    assert.match(await cliText(ash.box, ['hosts']), /may still be in its NATS stream/);
    await ash.daemon.kill();
    await nats.start();
    await ash.start();
    await ash.until('ash', { erasing: undefined, lag: 0 });
    await untilForgotten(nats.store);
    const { seq } = await erase(ash, 'second');
    await ash.until('ash', { erasing: undefined, lag: 0 });
    assert.deepEqual(await streamsIn(nats), [`${ash.stream(nats).name}_${seq}`]);

    const box = new Sandbox(t);
    const restored = await box.run(rollcalld, ['--nats', nats.url, 'restore', '--from-nats', 'ash']);
    assert.equal(restored.code, 0, restored.stderr);
    await startDaemon(box);
    assertFields(await cliJson(box, ['verify']), { erased: 1101 });
  });

  async function followElm(t, held) {
    const { nats } = await startFleet(t, []);
    const elm = new MadeUpHost('elm');
    elm.write('instance_registered', 'odin-PS-8f4a2b', { project: 'odin', type: 'PS' });
    elm.write('note', 'odin-PS-8f4a2b', { text: 'pay', sum: 100 });
    const stream = streamOf(nats, elm.key);
    await stream.create();
    await stream.append(elm.batch(1, held));
    const birch = await new Host(t, 'birch', nats.url).start();
    await birch.until('elm', { verified_size: held });
    const erasedAs = (sum) => elm.lines[1].replace(/"data".*/,
      `"erased":{"leaf":"${leafOf(elm.lines[1])}","by":3},"data":{"text":"[ERASED]","sum":${sum}}}`);
    return { elm, stream, birch, erasedAs };
  }

  test('a follower reports an erasure that changes more than words, and keeps its copy', async (t) => {
    const { elm, stream, birch, erasedAs } = await followElm(t, 2);
    elm.write('log_erased', undefined, { rule: 1, lines: [[2, leafOf(erasedAs(900))]] });
    await stream.append(elm.batch(3));
    const { problem_detail } = await birch.until('elm', { problem: 'bad_erasure', verified_size: 2 });
    assert.match(problem_detail, /differs .* event 2/);
    assert.deepEqual((await birch.api.events({ host: 'elm' }))[1].data, { text: 'pay', sum: 100 });
  });

  test('whoever can write to NATS cannot pass off an edit as an erasure', async (t) => {
    const { elm, stream, birch, erasedAs } = await followElm(t, 1);
    await stream.append(elm.batch(2).replace(elm.lines[1], erasedAs(900)));
    const { problem_detail } = await birch.until('elm', { problem: 'bad_erasure', verified_size: 1 });
    assert.match(problem_detail, /unbound/);
    await stream.append(elm.batch(2));
    await birch.until('elm', { problem: undefined, verified_size: 2 });
  });
});
