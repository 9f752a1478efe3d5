// One working call of every MCP tool. A tool that is listed but missing here fails the tests.
//
// `args` and `check` get the id of a new, active instance in the project "sample". `prepare` may
// change that instance first.
import assert from 'node:assert/strict';
import { assertFields, idsOf, typesOf } from './checks.mjs';

export const TOOL_SAMPLES = {
  register_instance: {
    args: () => ({ project: 'thor', instance_type: 'MS', tags: ['sample'] }),
    check: (reply) => assert.match(reply.instance_id, /^thor-MS-[0-9a-f]{6}$/),
  },
  heartbeat: {
    args: (id) => ({ instance_id: id, context_percent: 42, current_epic: '003' }),
    check: (reply, id) => assertFields(reply, { instance_id: id, context_percent: 42 }),
  },
  close_instance: {
    args: (id) => ({ instance_id: id, reason: 'finished' }),
    check: (reply, id) => assertFields(reply, { instance_id: id, status: 'closed' }),
  },
  list_instances: {
    args: () => ({ project: 'sample', active_only: true }),
    check: (reply, id) => assert.ok(idsOf(reply.instances).includes(id)),
  },
  get_instance_details: {
    args: (id) => ({ instance_id: id }),
    check: (reply, id) => assert.equal(reply.instance.instance_id, id),
  },
  emit_event: {
    args: (id) => ({ instance_id: id, event_type: 'epic_started', event_data: { epic: '003' } }),
    check: (reply) => assert.ok(reply.seq > 1),
  },
  query_events: {
    args: (id) => ({ instance_id: id }),
    check: (reply) => assert.deepEqual(typesOf(reply.events), ['instance_registered']),
  },
  get_activity: {
    prepare: (api, id) => api.emit(id, 'prompt_submitted', { prompt: 'fix the build' }),
    args: (id) => ({ instance_id: id }),
    check: (reply, id) => assert.deepEqual(idsOf(reply.instances), [id]),
  },
  search_history: {
    prepare: (api, id) => api.emit(id, 'prompt_submitted', { prompt: `Find ${id}` }),
    args: (id) => ({ q: `find ${id}` }),
    check: (reply, id) => assert.deepEqual(idsOf(reply.results), [id]),
  },
  blame: {
    prepare: (api, id) => api.emit(id, 'tool_finished', { files: [{ path: `/${id}`, op: 'edit' }] }),
    args: (id) => ({ path: `/${id}` }),
    check: (reply, id) => assert.deepEqual(idsOf(reply.changes), [id]),
  },
  create_checkpoint: {
    args: (id) => ({ instance_id: id, summary: 'Parser done', next_steps: ['Write the tests'] }),
    check: (reply) => assert.ok(reply.seq > 1),
  },
  resume_instance: {
    prepare: (api, id) => api.close(id),
    args: (id) => ({ instance_id_hint: id }),
    check: (reply, id) => assertFields(reply.instance, { instance_id: id, status: 'active' }),
  },
};
