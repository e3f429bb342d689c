import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { extract } from 'tar';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { digString, parseJson } from '../../core/base/text/json.js';
import { type Environment, inheritedEnvironment } from '../../core/os/environment.js';
import { sha256File } from '../../core/os/files/digest.js';
import { PROJECT_NAME, STAMP_FILE } from '../project.js';
import { broken } from '../refusals.js';
import { runStep } from '../source/steps.js';
import { versionsFolder } from './selection.js';

export type VerifiedPackage = { tag: string; file: string; sha256: string };

/** Each install gets a folder of its own, so the files of a running server or supervisor never change. */
export function createVersionFolder(home: Home, version: string): string {
  const folder = versionsFolder(home);
  if (!isWithin(realPath(home.root), realPath(folder))) {
    const message = `${folder} leads out of the home, where a job could write to the bridge's code.`;
    throw new BridgeError('policy_denied', message, 'Make it a plain folder.');
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return mkdtempSync(join(folder, `${version}-`));
}

export async function installPackage(verified: VerifiedPackage, root: string): Promise<void> {
  await unpack(verified, root);
  requireOurRelease(verified, root);
  const install = ['ci', '--omit=dev', '--global=false', '--prefer-offline', '--no-audit', '--no-fund'];
  await runStep('Installing the dependencies', 'npm', install, { cwd: root, env: npmEnvironment() });
}

/** Hashes and unpacks a private copy, since someone else could replace the download after it was verified. */
async function unpack({ file, sha256 }: VerifiedPackage, root: string): Promise<void> {
  const copy = join(root, 'verified.tgz');
  copyFileSync(file, copy);
  if ((await sha256File(copy)) !== sha256) throw broken(`${file} has changed since it was verified.`);
  await extract({ file: copy, cwd: root, strip: 1, strict: true, preserveOwner: false });
  rmSync(copy);
}

/** Verification accepts any project's package, so check that this one is ours before installing it. */
function requireOurRelease({ tag }: VerifiedPackage, root: string): void {
  const field = (path: string, name: string): string | undefined =>
    existsSync(join(root, path)) ? digString(parseJson(readFileSync(join(root, path), 'utf8')), name) : undefined;
  if (field('package.json', 'name') === PROJECT_NAME && field(STAMP_FILE, 'release') === tag) return;
  throw new BridgeError('usage', `${tag} is not a release of ${PROJECT_NAME}.`, 'Check --repo and --assets.');
}

/** Keeps the owner's npm and compiler settings. Our Node comes first on PATH, so the addon is built for it. */
function npmEnvironment(): Environment {
  const env = inheritedEnvironment();
  return { JOBS: 'max', ...env, PATH: `${dirname(process.execPath)}:${env.PATH ?? ''}` };
}
