// The disk of the bridge's home. It has room for all that the jobs keep, so it is full only when a fault makes it so.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

const MIB = 1024 * 1024;
const FILLER_MIB = 4;

export function mountDisk(folder, jobs) {
  const roomyMib = 512 + Math.ceil(jobs / 10);
  const filler = join(folder, 'filler');
  const resize = (mib) =>
    spawnSync('mount', ['-t', 'tmpfs', '-o', `remount,size=${mib}m`, 'tmpfs', folder]).status === 0;
  function usedMib() {
    const { blocks, bfree, bsize } = statfsSync(folder);
    return Math.ceil(((blocks - bfree) * bsize) / MIB);
  }
  mkdirSync(folder);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${roomyMib}m`, 'tmpfs', folder]);
  return {
    folder,
    usedMib,
    /** It shrinks the disk first, so that there is little to write. That fails if more was stored meanwhile. */
    fill() {
      if (!resize(usedMib() + FILLER_MIB)) return false;
      try {
        for (;;) appendFileSync(filler, Buffer.alloc(FILLER_MIB * MIB));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
      return true;
    },
    free() {
      rmSync(filler);
      if (!resize(roomyMib)) throw new Error('The disk could not be given its size back.');
    },
    unmount: () => execFileSync('umount', ['--lazy', folder]),
  };
}
