// A wall clock that a test can set, for the programs that get its `env`. The others run true.
import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** `offset` is such as '+120d'. */
export function wrongClock(box, offset = '+0') {
  const file = join(box.root, 'clock-offset');
  const set = (next) => {
    writeFileSync(`${file}.new`, next);
    renameSync(`${file}.new`, file);
  };
  set(offset);
  const env = {
    LD_PRELOAD: execFileSync('faketime', ['-m', 'now', 'printenv', 'LD_PRELOAD']).toString().trim(),
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    NO_FAKE_STAT: '1',
    ASAN_OPTIONS: 'verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1:detect_leaks=0',
  };
  return { env, set };
}
