// Tells an archive's format by its name, as the person who unpacks it will.

export type Compression = 'gzip' | 'xz' | 'bzip2' | 'zstd';

/** `stem` is the name without `suffix`. An `unreadable` file is an archive, but of a kind that we cannot list. */
export type ArchiveName = { stem: string; suffix: string; format: 'zip' | 'tar' | Compression | 'unreadable' };

const SUFFIXES: [RegExp, ArchiveName['format']][] = [
  [/\.zip$/i, 'zip'],
  [/\.tar$/i, 'tar'],
  [/\.(tar\.gz|tgz)$/i, 'gzip'],
  [/\.(tar\.xz|txz)$/i, 'xz'],
  [/\.(tar\.bz2|tbz2?)$/i, 'bzip2'],
  [/\.(tar\.zstd?|tzst)$/i, 'zstd'],
  [/\.(tar\.(lz|lz4|lzma|lzo|lrz|br|bz|bz3|sz|z)|tlz|taz|7z|rar|zipx|cpio(\.\w+)?)$/i, 'unreadable'],
];

export const READABLE_FORMATS = 'ZIP, tar, tar.gz, tar.xz, tar.bz2 and tar.zst';

export function parseArchiveName(name: string): ArchiveName | undefined {
  for (const [pattern, format] of SUFFIXES) {
    const match = pattern.exec(name);
    if (match) return { stem: name.slice(0, match.index), suffix: match[0], format };
  }
  return undefined;
}
