// The conversation that api-2.jsonl imports, and then asks about.
import { ClaudeTranscript } from '../support/transcripts.mjs';

export function addFixedTranscript(box) {
  new ClaudeTranscript(box, { cwd: '/src/odin', session: 'old', time: Date.parse('2026-03-02T09:00:00Z') })
    .prompt('Add a retry limit to the uploader')
    .call('Edit', { file_path: '/src/odin/upload.py' }, { id: 'edit' })
    .call('Bash', { command: 'git commit -am "Limit retries"' }, { id: 'commit', output: '[main 8a67356] Limit retries' })
    .reply('It stops after three tries.');
}
