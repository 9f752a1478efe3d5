// A live tail of the log, as server-sent events.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { eventually, patiently } from './eventually.mjs';

export const LIVE = { accept: 'text/event-stream' };

/** Nothing is read from the connection until the first call of `through`. */
export async function openTail(box, daemon, query = {}, headers = {}) {
  const path = `/v1/events?${new URLSearchParams(query)}`;
  const { socketPath } = daemon;
  const request = get({ socketPath, path, agent: false, headers: { ...LIVE, ...headers } });
  box.defer(() => request.destroy());
  const [response] = await patiently(once(request, 'response'), path);
  assert.equal(response.statusCode, 200);
  response.on('error', () => {}); // Tests end a tail by cutting it.

  const events = [];
  let unfinished = '';
  function take(text) {
    const messages = (unfinished + text).split('\n\n');
    unfinished = messages.pop();
    for (const message of messages.filter((lines) => /^data: /m.test(lines))) {
      const id = Number(/^id: (\d+)$/m.exec(message)?.[1]);
      events.push({ id, ...JSON.parse(/^data: (.*)$/m.exec(message)[1]) });
    }
  }

  return {
    /** Resolves to all events received, each with its message's `id`, once `seq` has come. */
    async through(seq) {
      if (response.listenerCount('data') === 0) response.setEncoding('utf8').on('data', take);
      await eventually(() => assert.ok(events.at(-1)?.seq >= seq, `event ${seq} never came`));
      return [...events];
    },
    cut: () => request.destroy(),
  };
}
