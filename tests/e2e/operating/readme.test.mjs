// The README's first example works as pasted.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { connect } from '../support/daemon.mjs';
import { repository } from '../support/programs.mjs';
import { Sandbox } from '../support/sandbox.mjs';

test("the README's first example", async (t) => {
  const readme = readFileSync(join(repository, 'README.md'), 'utf8');
  const example = readme.match(/<!-- first-example -->.*?```sh\n(.*?)```/s)?.[1];
  assert.ok(example, 'README.md has no sh block after <!-- first-example -->');
  assert.doesNotMatch(example, /:7655/, "a fixed port would reach the developer's own daemon");

  const box = new Sandbox(t);
  const { code, stdout, stderr } = await box.run('bash', ['-e', '-o', 'pipefail', '-c', example]);
  assert.equal(code, 0, stdout + stderr);
  const { instances } = await connect(box).api.list();
  assert.ok(instances.some(({ instance_id }) => stdout.includes(instance_id)), stdout);
});
