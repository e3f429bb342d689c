import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import { BridgeError, errorFromFacts } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { INSTALL_ROOT, LAUNCH_ROOT } from '../../core/base/installation.js';
import { exclusively } from '../../core/os/lock.js';
import { readBuildStamp } from '../provenance.js';
import { formatCount } from '../refusals.js';
import { type ReleaseReport, type VerifyOptions, verifyRelease } from '../verify/verify.js';
import { backUp } from './backup.js';
import { createVersionFolder, installPackage, type VerifiedPackage } from './install.js';
import { lossesUnder } from './losses.js';
import { findOldBackups, findUnusedVersions, removeFolders } from './prune.js';
import { formatSelection, readHistory, selectionFile, versionAt } from './selection.js';
import { type Trial, tryVersion } from './trial.js';

export type UpgradeOptions = VerifyOptions & {
  assets: string;
  allowOlder?: boolean;
  onProgress: (text: string) => void;
};

export type Switch = {
  ok: true;
  /** False when the release was running already. */
  switched: boolean;
  from: string;
  to: string;
  /** The folder of the version that is now selected. */
  folder: string;
  backup: string | null;
  warnings: string[];
};

/** Verifies, installs and selects a release. A failure or kill before the last step leaves the old one selected. */
export async function upgrade(options: UpgradeOptions): Promise<Switch & { verification: ReleaseReport }> {
  const { home, tag, onProgress } = options;
  onProgress(`Verifying ${tag}.`);
  const verification = await verifyRelease(options);
  const verified = requirePackage(verification, options.assets);
  const [running, to] = [readBuildStamp(), verification.version];
  const facts = { ok: true, from: running.version, to, verification } as const;
  if (running.release === tag) return { ...facts, switched: false, folder: INSTALL_ROOT, backup: null, warnings: [] };
  requireNewer(running.version, to, options.allowOlder);

  return { ...facts, ...(await exclusively(home, 'upgrade', () => switchTo(verified, facts, options))) };
}

/** Goes back one upgrade. The data is not rolled back, so the older version is first tried on a copy of it. */
export function rollBack(home: Home): Promise<Switch> {
  return exclusively(home, 'upgrade', () => switchBack(home));
}

async function switchTo(
  verified: VerifiedPackage,
  { from, to }: Pick<Switch, 'from' | 'to'>,
  { home, onProgress }: UpgradeOptions,
): Promise<Switch> {
  const history = readHistory(home, LAUNCH_ROOT);
  const unused = findUnusedVersions(home, history);
  const folder = createVersionFolder(home, to);
  let warnings: string[];
  let backup: string;
  try {
    onProgress(`Installing into ${folder}. Compiling SQLite can take two minutes.`);
    await installPackage(verified, folder);
    onProgress('Trying it on a copy of your config and database.');
    warnings = judgeSchema(await tryVersion(home, folder), to);
    backup = backUp(home, from);
    select(home, [...history, folder]);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
  warnings.push(...removeFolders([...unused, ...findOldBackups(home)]));
  return { ok: true, switched: true, from, to, folder, backup, warnings };
}

async function switchBack(home: Home): Promise<Switch> {
  const history = readHistory(home, LAUNCH_ROOT);
  if (history.length === 0) {
    const action = 'To run an older release, use `bridge upgrade TAG --allow-older`.';
    throw new BridgeError('conflict', 'This home has no upgrade to take back.', action);
  }
  const earlier = history.slice(0, -1).filter(isInstalled);
  const folder = earlier.at(-1) ?? LAUNCH_ROOT;
  await tryVersion(home, folder);
  const to = versionAt(folder);
  const warnings = lossesUnder(home, to);
  select(home, earlier);
  const from = history.slice(-1).filter(isInstalled).map(versionAt)[0] ?? 'a deleted version';
  return { ok: true, switched: true, from, to, folder, backup: null, warnings };
}

function requirePackage({ error, tag, assets }: ReleaseReport, folder: string): VerifiedPackage {
  if (error) throw errorFromFacts(error);
  const [found, ...others] = assets.filter(({ kind }) => kind === 'package');
  if (found && others.length === 0) return { tag, file: join(folder, found.name), sha256: found.sha256 };
  throw new BridgeError('usage', `${folder} must hold exactly one package.`, "Download the release's .tgz file.");
}

/** Refuses a downgrade. An old release still verifies, so anyone could otherwise pass off one with known faults. */
function requireNewer(from: string, to: string, allowOlder = false): void {
  if (!semver.valid(to)) throw new BridgeError('usage', `${to} is not a version.`, 'Name a tag such as v1.2.0.');
  if (allowOlder || semver.gte(to, from)) return;
  const action = 'Use --rollback to take back an upgrade, or --allow-older if you mean it.';
  throw new BridgeError('conflict', `Version ${to} is older than the running ${from}.`, action);
}

/** Refuses a breaking migration while jobs are live, since their supervisors still run the old code. */
function judgeSchema({ breaking, liveJobs }: Trial, version: string): string[] {
  if (breaking.length === 0) return [];
  const change = `Version ${version} changes the database in a way that older versions cannot use (${breaking.join(', ')}).`;
  if (liveJobs === 0) return [`${change} Once it has run, only the backup leads back.`];
  throw new BridgeError('busy', change, `Let ${formatCount(liveJobs, 'job')} end, then upgrade again.`);
}

function isInstalled(root: string): boolean {
  return existsSync(join(root, 'package.json'));
}

/** Switches versions atomically, by replacing the selection file. */
function select(home: Home, history: string[]): void {
  writeSettingsFile(selectionFile(home), formatSelection(history, LAUNCH_ROOT));
}
