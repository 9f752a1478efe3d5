// Real harnesses register, heartbeat and list through the bridge.
import assert from 'node:assert/strict';
import test from 'node:test';
import { assertFields } from '../e2e/support/checks.mjs';
import { cliText } from '../e2e/support/cli.mjs';
import { withDaemon } from '../e2e/support/daemon.mjs';
import { addBridge, converse } from './harnesses.mjs';
import { TOOL_SETS, USUAL_SETS } from './tool-sets.mjs';

for (const name of USUAL_SETS) {
  test(`${name} registers, heartbeats and lists`, async (t) => {
    const { box, api } = await withDaemon(t);
    await box.run('git', ['init', '--quiet']);
    addBridge(box, name);
    const shown = await converse(box, name, [
      ['register_instance', { project: 'odin', instance_type: 'PS' }],
      ['heartbeat', { context_percent: 42, current_epic: '003' }],
      ['list_instances', {}],
    ]);

    const { instances } = await api.list();
    assert.equal(instances.length, 1, JSON.stringify({ instances, shown }));
    const [{ instance_id: id, harness }] = instances;
    assertFields(instances[0], { project: 'odin', context_percent: 42, current_epic: '003' });
    assertFields(harness, { name: TOOL_SETS[name].harness });
    for (const result of shown) assert.ok(result.includes(id), result);
    assert.match(shown.at(-1), /total_count/);

    const log = await cliText(box, ['log', '--heartbeats']);
    for (const type of ['instance_registered', 'instance_heartbeat']) {
      assert.match(log, new RegExp(`${id} +${type}`));
    }
  });
}
