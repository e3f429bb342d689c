import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** `<name>.bak.<YYYYMMDD-HHMMSS>` in UTC, with a number behind it where that is taken. */
export function backupPath(folder: string, name: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const first = join(folder, `${name}.bak.${stamp}`);
  let path = first;
  for (let number = 2; existsSync(path); number++) path = `${first}-${number}`;
  return path;
}
