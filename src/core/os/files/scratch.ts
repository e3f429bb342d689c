import { mkdtempSync, rmSync } from 'node:fs';

/** Makes a private folder whose path starts with `prefix`, and deletes it once `work` has ended. */
export async function withNewFolder<Result>(
  prefix: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(prefix);
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
