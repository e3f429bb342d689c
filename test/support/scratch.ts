import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

const made: string[] = [];

afterAll(() => {
  const remove = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  for (const folder of made) {
    try {
      remove(folder);
    } catch {
      // An overlay leaves a work folder that only root may enter as it is.
      execFileSync('chmod', ['-R', 'u+rwX', folder]);
      remove(folder);
    }
  }
});

/** A new folder holding `files`, removed when the test file ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bridge-test-')));
  made.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}
