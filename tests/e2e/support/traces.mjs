// A name to plant, and where it can still be found.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** No four letters in a row of it are anywhere else, so LZ4 leaves it readable in a table. */
export const NAME = 'Zqxjvkw Wyzbfgqh';

export function filesHolding(folder, text = 'xjvkw Wyzbf') {
  return readdirSync(folder, { recursive: true }).filter((name) => {
    try {
      return readFileSync(join(folder, name)).includes(text);
    } catch {
      return false; // A folder, a socket, or a file that has just gone.
    }
  });
}
