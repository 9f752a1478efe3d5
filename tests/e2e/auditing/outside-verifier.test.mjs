// Go's sumdb/note and sumdb/tlog accept our heads and proofs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { withDaemon } from '../support/daemon.mjs';
import { assertFailed, range, writeNotes } from '../support/history.mjs';
import { repository } from '../support/programs.mjs';
import { skipFor } from '../support/skips.mjs';

const GOPATH = '/usr/share/gocode';
const hasGo = !spawnSync('go', ['version']).error && existsSync(`${GOPATH}/src/golang.org/x/mod`);
const skip = skipFor(!hasGo && 'install golang-go and golang-golang-x-mod-dev');

// On both sides of powers of two, where a tree changes shape.
const SIZES = [2, 3, 7, 8, 9, 16, 17, 31, 64, 65, 130];

async function gatherEvidence({ api, socket }) {
  const text = async (path) => (await api.get(path)).text;
  const heads = [await text('/v1/log/head')];
  const { instance_id: id } = await api.register();
  for (const size of SIZES) {
    if (size === 130) await socket.post('/v1/log/erase', { until: (await api.events())[20].time });
    await writeNotes(api, id, { each: size - (await api.lastSeq()), data: { text: 'snow ☃' } });
    heads.push(await text('/v1/log/head'));
  }
  const prove = async (kind, name, at, size) => {
    const { body } = await api.get(`/v1/log/proof/${kind}`, { [name]: at, size });
    return { at, size, hashes: body.hashes };
  };
  const inclusion = [];
  const consistency = [];
  for (const size of [1, ...SIZES]) {
    for (const seq of range(1, size)) inclusion.push(await prove('inclusion', 'seq', seq, size));
    for (const old of [1, ...SIZES].filter((other) => other <= size)) {
      consistency.push(await prove('consistency', 'old_size', old, size));
    }
  }
  const key = (await text('/v1/log/key')).trim();
  return { key, heads, lines: (await text('/v1/events')).split('\n'), inclusion, consistency };
}

test('Go accepts our heads and proofs, across an erasure, and no altered ones', { skip }, async (t) => {
  const { box, daemon } = await withDaemon(t);
  const program = join(box.root, 'tlog');
  const source = join(repository, 'tests/e2e/auditing/tlog/main.go');
  const options = { env: { GOPATH, GO111MODULE: 'off', CGO_ENABLED: '0' }, patienceMs: 180_000 };
  const built = await box.run('go', ['build', '-o', program, source], options);
  assert.equal(built.code, 0, built.stderr);

  const evidence = await gatherEvidence(daemon);
  const judge = (changes) =>
    box.run(program, [], { input: JSON.stringify({ ...evidence, ...changes }) });
  const { stdout, stderr } = await judge({});
  assert.equal(Number(stdout), evidence.inclusion.length + evidence.consistency.length, stderr);

  const lines = evidence.lines.map((line) => line.replace('snow', 'rain'));
  assertFailed(await judge({ lines }), /invalid transparency proof/);
  const forged = evidence.lines.map((line) => line.replace('[ERASED]', 'rain'));
  assertFailed(await judge({ lines: forged }), /erased line 2 is not bound/);
  const heads = evidence.heads.map((head) => head.replace('\n130\n', '\n131\n'));
  assertFailed(await judge({ heads }), /invalid signature/);
});
