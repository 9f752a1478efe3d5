// The stores of other versions of the harnesses, in history/stores.
import { cpSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from './programs.mjs';
import { runSql } from './transcripts.mjs';

const FOLDER = join(repository, 'tests/e2e/history/stores');

export const STORES = JSON.parse(readFileSync(join(FOLDER, 'expected.json'), 'utf8'));

/** `edit` changes the script that makes its database. */
export function addStore(box, name, edit = (script) => script) {
  cpSync(join(FOLDER, name), box.userHome, { recursive: true });
  for (const file of readdirSync(join(FOLDER, name), { recursive: true })) {
    if (!file.endsWith('.db.sql')) continue;
    const script = join(box.userHome, file);
    runSql(script.slice(0, -'.sql'.length), edit(readFileSync(script, 'utf8')));
    rmSync(script);
  }
}
