import { existsSync, readFileSync } from 'node:fs';
import { isWithin } from '../../base/paths.js';

const MOUNTS = '/proc/self/mountinfo';

/** The type of the filesystem that holds the real path `folder`, such as `ext4`, or `unknown`. */
export function filesystemOf(
  folder: string,
  mountinfo: string = existsSync(MOUNTS) ? readFileSync(MOUNTS, 'utf8') : '',
): string {
  const holding = listMounts(mountinfo).filter(({ point }) => isWithin(point, folder));
  // The deepest mount wins, and of two at one place the later.
  const type = holding.toSorted((a, b) => a.point.length - b.point.length).at(-1)?.type ?? 'unknown';
  // WSL2 serves Windows drives over 9p.
  return type === '9p' && /^\/mnt\/[a-z](\/|$)/i.test(folder) ? 'drvfs' : type;
}

export function listMounts(mountinfo: string = readFileSync(MOUNTS, 'utf8')): { point: string; type: string }[] {
  const lines = [...mountinfo.matchAll(/^(?:\S+ ){4}(\S+) .*? - (\S+)/gm)];
  return lines.map(([, point = '', type = '']) => ({ point: unescapeOctal(point), type }));
}

function unescapeOctal(text: string): string {
  return text.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
}
