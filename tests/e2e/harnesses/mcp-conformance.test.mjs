// The official conformance scenarios that need no fixture tools.
import assert from 'node:assert/strict';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { withDaemon } from '../support/daemon.mjs';
import { startTokenProxy } from '../support/token-proxy.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SUITE = here('../node_modules/@modelcontextprotocol/conformance/dist/index.js');

// Scenarios about sessions are left out: against a server without any they check nothing.
const IN_BOTH = ['tools-list', 'resources-list', 'prompts-list', 'dns-rebinding-protection'];
const SCENARIOS = {
  '2025-11-25': [...IN_BOTH, 'server-initialize', 'ping'],
  '2026-07-28': [
    ...IN_BOTH,
    'caching',
    'http-header-validation',
    'sep-2164-resource-not-found',
    'server-sse-multiple-streams',
    'server-stateless',
  ],
};

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  test(`revision ${version}`, async (t) => {
    const { box, daemon } = await withDaemon(t);
    const url = `${await startTokenProxy(box, daemon)}/mcp`;
    for (const scenario of scenarios) {
      await t.test(scenario, async () => {
        const { code, stdout, stderr } = await box.run(process.execPath, [
          ...['--import', here('conformance/older-node.mjs'), SUITE, 'server'],
          ...['--url', url, '--spec-version', version, '--scenario', scenario],
          ...['--expected-failures', here('conformance/needs-fixtures.yaml')],
        ]);
        assert.equal(code, 0, stdout + stderr);
        assert.match(stdout, /Passed: [1-9]/);
      });
    }
  });
}
