import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withScratchFolder } from '../files.js';
import { objectFormatOf, Repository } from './repository.js';
import type { TaggedCommit } from './tag.js';

/** `abbreviate` is the length of the short ids that `export-subst` writes. */
export type ExportTarget = { file: string; format: 'tar' | 'tar.gz' | 'zip'; prefix?: string; abbreviate?: number };

/**
 * Runs `git archive` so that the result depends on the tag alone. It runs in an empty repository that borrows the
 * clone's objects, so this machine's settings, attribute files, filters, branches and time zone have no effect.
 */
export async function exportTag(clone: Repository, tag: TaggedCommit, targets: ExportTarget[]): Promise<void> {
  const objects = await clone.text(['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
  await withScratchFolder(async (folder) => {
    const env = { PATH: process.env.PATH ?? '', HOME: folder, TZ: 'UTC' };
    const bare = new Repository(folder, { ...env, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' });
    await bare.output(['init', '--bare', '--template=', `--object-format=${objectFormatOf(tag.id)}`]);
    writeFileSync(join(folder, 'objects/info/alternates'), `${objects}\n`);
    await bare.output(['update-ref', `refs/tags/${tag.name}`, tag.id]);
    for (const { file, format, prefix = '', abbreviate } of targets) {
      const settings = abbreviate ? ['-c', `core.abbrev=${abbreviate}`] : [];
      const options = [`--format=${format}`, `--prefix=${prefix}`, `--output=${file}`];
      await bare.output([...settings, 'archive', ...options, tag.commit]);
    }
  });
}
