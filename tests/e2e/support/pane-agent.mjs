// Stands for an agent's program in a terminal: node pane-agent.mjs STEM [IGNORED...]
// It writes its pid to STEM.pid, and every key that it gets to STEM.keys.
import { appendFileSync, writeFileSync } from 'node:fs';

const stem = process.argv[2];
writeFileSync(`${stem}.keys`, '');
process.stdin.setRawMode(true).on('data', (keys) => appendFileSync(`${stem}.keys`, keys));
writeFileSync(`${stem}.pid`, String(process.pid));
