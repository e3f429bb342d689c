// The host's dealings with a sandbox's folder. A job may have left anything there: links, folders that nobody can
// enter, names that are not UTF-8, and paths too long for the kernel. The system's own tools cope with the last two.
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { MIB } from '../../base/text/sizes.js';
import { type RunResult, runProgram } from '../run.js';
import { runFolder, type Sandbox } from './sandbox.js';

const LONG_RUN = { timeoutMs: 600_000, maxBytes: 64 * MIB };

/** Makes `server` answer the sandbox's port of that name, in the place of any that did before. */
export async function listenForSandbox(sandbox: Pick<Sandbox, 'folder'>, name: string, server: Server): Promise<void> {
  mkdirSync(runFolder(sandbox), { recursive: true, mode: 0o700 });
  // A socket's path may have 107 bytes. By way of an open folder it is short, however long the home's is.
  const folder = openSync(runFolder(sandbox), 'r');
  const path = join(`/proc/self/fd/${folder}`, `${name}.sock`);
  try {
    rmSync(path, { force: true });
    await once(server.listen(path), 'listening');
  } catch (error) {
    closeSync(folder);
    throw error;
  }
  // Not sooner: Node removes the socket by this same path.
  server.once('close', () => closeSync(folder));
}

/** The bytes on disk of the sandbox's folder and its copies. It may be called while the job runs. */
export async function measureSandbox({
  folder,
  mounts,
  support,
}: Pick<Sandbox, 'folder' | 'mounts' | 'support'>): Promise<number> {
  const copies = mounts.filter(({ kind }) => kind === 'copy').map(({ source }) => source);
  // With this capability, which counts only for the owner's own files, `du` also enters folders that a job has closed.
  const reader = ['--unshare-user', '--cap-add', 'CAP_DAC_READ_SEARCH', '--ro-bind', '/', '/'];
  const du = ['/usr/bin/du', '-skc', '--', folder, ...copies];
  const { stdout } = await runProgram(support.bwrap, [...reader, '--', ...du], LONG_RUN);
  // The exit code says nothing, since files vanish while they are counted.
  const kibibytes = Number.parseInt(stdout.toString().trimEnd().split('\n').at(-1) ?? '', 10);
  if (kibibytes >= 0) return kibibytes * 1024;
  throw new BridgeError('storage_error', `${folder} could not be measured.`, 'Run `bridge doctor`.');
}

/** Removes a folder that a job could write to. Call it only once the sandbox has ended. */
export async function removeSandboxFolder(folder: string): Promise<void> {
  const remove = (): Promise<RunResult> => runProgram('rm', ['-rf', '--', folder], LONG_RUN);
  if ((await remove()).exitCode === 0) return;
  // Neither program follows a link that it meets on the way.
  await runProgram('chmod', ['-Rf', 'u+rwX', '--', folder], LONG_RUN);
  if ((await remove()).exitCode === 0) return;
  throw new BridgeError('storage_error', `${folder} could not be removed whole.`, 'Remove it by hand.');
}
