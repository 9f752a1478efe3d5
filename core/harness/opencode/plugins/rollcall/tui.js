// The part of the plugin that OpenCode 2 runs in each terminal. The service hears nothing of a
// terminal's coming and going, so this reports those, and notes what is on the screen.
import { leaveNote, removeNote } from './clients.js';
import { WAIT_MS, guarded, process, runHook, within } from './hook.js';

/**
 * @typedef {{sync(id: string): Promise<void>, list(id: string): unknown[] | undefined}} Requests
 * @typedef {{location: {directory: string}, time: {created: number}}} Info
 * @typedef {{get(id: string): Info | undefined, root(id: string): string,
 *   status(id: string): string, permission: Requests, form: Requests}} Sessions
 * @typedef {{router: {current(): {sessionID?: string}},
 *   slot(claim: {append: string, render(): unknown}): void}} Screen
 */

/** With a prompt of its own, the service tells of the start. */
function wasStartedToResume() {
  const flags = process.argv.map((word) => word.split('=')[0]);
  const resumes = flags.some((flag) => ['-s', '--session', '-c', '--continue'].includes(flag));
  return resumes && !flags.includes('--prompt');
}

/**
 * Its turn may have gone on while it had no terminal.
 * @param {Sessions} sessions
 * @param {string} id
 */
async function stateOf(sessions, id) {
  const requests = [sessions.permission, sessions.form];
  await within(WAIT_MS, Promise.all(requests.map((kind) => kind.sync(id))));
  if (requests.some((kind) => kind.list(id)?.length)) return 'waiting';
  return sessions.status(id) === 'running' ? 'working' : 'idle';
}

/** @param {{ui: Screen, data: {session: Sessions}}} opencode */
function setup({ ui, data: { session: sessions } }) {
  const startedAt = Date.now() - process.uptime() * 1000;
  /** @type {Map<string, string>} The folder of each conversation that has been on the screen. */
  const shown = new Map();
  /** @type {string | undefined} */
  let noted;

  /** @param {string} name @param {string} id @param {import('./hook.js').Fields} fields */
  function send(name, id, fields) {
    const about = { session_id: id, cwd: shown.get(id), client_pid: process.pid };
    return within(WAIT_MS, runHook({ hook_event_name: name, ...about, ...fields }));
  }

  const look = guarded(async () => {
    const { sessionID } = ui.router.current();
    const id = sessionID ? sessions.root(sessionID) : '';
    if (id !== noted) leaveNote(id);
    noted = id;

    const info = id ? sessions.get(id) : undefined;
    if (!info) return;
    const isResumed = shown.size === 0 && info.time.created < startedAt && wasStartedToResume();
    shown.set(id, info.location.directory);
    if (isResumed) await send('SessionShown', id, { state: await stateOf(sessions, id) });
  });

  // This draws nothing. OpenCode calls the function again as soon as anything that it read changes,
  // so the note of a new conversation is there before its first prompt is sent.
  ui.slot({ append: 'app', render: () => () => void look() });

  // It is called at a hang-up too. rollcall ends only those that this terminal had.
  return guarded(() => {
    removeNote();
    return Promise.all([...shown.keys()].map((id) => send('SessionEnd', id, { reason: 'exit' })));
  });
}

export default { id: 'rollcall', setup };
