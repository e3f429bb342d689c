// Files in the form in which git stores them.
import { type RawPath, toBytes } from '../changes/names.js';
import { withLineEnds } from './merge.js';
import type { OwnerGit } from './owner-git.js';
import { inMemory, type Version } from './version.js';

type Conversion = (version: Version | undefined) => Version | undefined;

const LINK = { type: 'symlink', mode: 0o777 } as const;
const IS_OFF = /^(false|no|off|0|)$/i;

export function gitModeOf({ type, mode }: Version): string {
  return type === 'symlink' ? '120000' : `100${mode.toString(8)}`;
}

/** Reads those of `paths` that are in `listing`, the output of `ls-tree` or of `ls-files --stage`. */
export async function readBlobs(
  git: OwnerGit,
  listing: string[],
  paths: RawPath[],
): Promise<{ files: Map<RawPath, Version>; submodules: Set<RawPath> }> {
  const entries = listing.map((line) => {
    const [, mode = '', id = '', path = ''] = /^(\d+) (?:blob |commit )?(\w+).*?\t(.*)$/s.exec(line) ?? [];
    return { mode, id, path };
  });
  const submodules = new Set(entries.filter(({ mode }) => mode === '160000').map(({ path }) => path));
  const wanted = new Set(paths);
  const blobs = entries.filter(({ path }) => wanted.has(path) && !submodules.has(path));
  const output = await git.run(['cat-file', '--batch=%(objectsize)'], {
    input: blobs.map(({ id }) => `${id}\n`).join(''),
  });
  const files = new Map<RawPath, Version>();
  let offset = 0;
  for (const { mode, id, path } of blobs) {
    const start = output.indexOf('\n', offset) + 1;
    const size = Number(output.slice(offset, start));
    // A partial clone may lack the object, and git then says why.
    if (Number.isNaN(size)) await git.run(['cat-file', 'blob', id]);
    const kind = mode === '120000' ? LINK : { type: 'file' as const, mode: Number.parseInt(mode.slice(3), 8) };
    files.set(path, inMemory(kind, toBytes(output.slice(start, start + size))));
    offset = start + size + 1;
  }
  return { files, submodules };
}

/** What `git add` would do to each file's line ends and mode. A path that needs more than that gets no conversion. */
export async function readConversions(git: OwnerGit, paths: RawPath[]): Promise<Map<RawPath, Conversion>> {
  const names = ['text', 'eol', 'filter', 'ident', 'working-tree-encoding'];
  const input = paths.map((path) => `${path}\0`).join('');
  const values = (await git.list(['check-attr', '-z', '--stdin', ...names], { input })).filter((_, at) => at % 3 === 2);
  const autocrlf = !IS_OFF.test(git.setting('core.autocrlf') ?? '');
  const trustsModes = !IS_OFF.test(git.setting('core.filemode') ?? 'true');
  const isGiven = (value: string | undefined): boolean => value !== 'unspecified' && value !== 'unset';
  const conversions = new Map<RawPath, Conversion>();
  for (const [index, path] of paths.entries()) {
    const [text, eol, filter, ...others] = values.slice(index * names.length, (index + 1) * names.length);
    if (others.some(isGiven) || git.settings.some(([key]) => key.startsWith(`filter.${filter}.`))) continue;
    const always = text === 'set' || (text === 'unspecified' && isGiven(eol));
    const ifText = text === 'auto' || (text === 'unspecified' && autocrlf);
    conversions.set(path, (version) => {
      if (version?.type !== 'file') return version?.type === 'symlink' ? { ...version, ...LINK } : undefined;
      const bytes = version.read();
      const toLf = always || (ifText && !/\0|\r(?!\n)/.test(bytes.toString('latin1')));
      const mode = trustsModes && version.mode & 0o100 ? 0o755 : 0o644;
      return inMemory({ type: 'file', mode }, toLf ? withLineEnds(bytes, '\n') : bytes);
    });
  }
  return conversions;
}
