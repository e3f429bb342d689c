import { basicEnvironment } from './environment.js';
import { startProgram } from './start.js';

/** Frees the disk under a file's first `bytes`, in the background, where the filesystem can. Offsets stay valid. */
export function freeStartOfFile(path: string, bytes: number): void {
  const args = ['--punch-hole', '--offset', '0', '--length', String(bytes), path];
  startProgram({ file: 'fallocate', args, env: basicEnvironment() }, { stdio: 'ignore' }).on('error', () => {});
}
