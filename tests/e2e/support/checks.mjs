// Assertions and small views of replies that many tests share.
import assert from 'node:assert/strict';

export const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

const STATUS_OF_CODE = {
  invalid_argument: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  ambiguous: 409,
  instance_closed: 409,
  instance_alive: 409,
  request_conflict: 409,
  too_large: 413,
};

/** `codes` is the expected code, or a list of acceptable ones. The message must name `field`. */
export function assertRefused(reply, codes, field = '') {
  const got = `got ${reply.status} ${reply.text.slice(0, 300)}`;
  assert.ok([codes].flat().includes(reply.body?.code), `expected ${codes}, ${got}`);
  assert.equal(reply.status, STATUS_OF_CODE[reply.body.code], got);
  assert.ok(reply.body.error.includes(field), `expected the error to name ${field}, ${got}`);
}

/** Compares only the keys of `expected`. An `undefined` there demands that the key be absent. */
export function assertFields(actual, expected) {
  const picked = Object.fromEntries(Object.keys(expected).map((key) => [key, actual?.[key]]));
  assert.deepEqual(picked, expected);
}

export async function assertAppendsNothing(api, action) {
  const after = await api.lastSeq();
  await action();
  assert.deepEqual(await api.events({ after }), []);
}

export const idsOf = (instances) => instances.map((instance) => instance.instance_id);
export const typesOf = (events) => events.map((event) => event.type);
export const seqsOf = (events) => events.map((event) => event.seq);

/** A list without the one field that changes by itself, so that two can be compared. */
export function ageless(list) {
  return { ...list, instances: list.instances.map(({ age_seconds, ...rest }) => rest) };
}
