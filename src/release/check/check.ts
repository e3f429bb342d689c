import { join } from 'node:path';
import { failureOf } from '../../core/base/attempt.js';
import { isObject } from '../../core/base/text/json.js';
import { CONFIG_SCHEMA_FILE, FILE_MANIFEST, SIGNERS_FILE } from '../project.js';
import { formatCount, formatSome } from '../refusals.js';
import { runStep } from '../source/steps.js';
import { readSignersFile } from '../trust/signers-file.js';
import { blocked, Checkout, type Outcome, passed, warned } from './checkout.js';
import { findRiskyDefaults } from './defaults.js';
import { findPrivateFiles } from './secrets.js';
import { checkVersion } from './version.js';

export type CheckReport = {
  ok: boolean;
  status: Outcome['status'];
  tag: string;
  checks: (Outcome & { name: string })[];
};

/** The checks to pass before tagging a release. They build the checkout, but change no tracked file. */
export async function checkRelease(options: { repo: string; tag?: string }): Promise<CheckReport> {
  const checkout = await Checkout.open(options.repo);
  const tag = options.tag ?? `v${checkout.version}`;
  const checks = [
    { name: 'tree', ...(await checkTree(checkout)) },
    { name: 'version', ...(await checkVersion(checkout, tag)) },
    { name: 'manifests', ...(await checkManifests(checkout)) },
    { name: 'secrets', ...(await checkSecrets(checkout)) },
    { name: 'defaults', ...checkDefaults(checkout) },
    { name: 'signers', ...(await checkSigners(checkout)) },
  ];
  const status = (['BLOCKED', 'WARN'] as const).find((bad) => checks.some((check) => check.status === bad)) ?? 'PASS';
  return { ok: status !== 'BLOCKED', status, tag, checks };
}

async function checkTree(checkout: Checkout): Promise<Outcome> {
  const changes = await checkout.listGit(['status', '--porcelain', '--no-renames', '--untracked-files=normal']);
  if (changes.length === 0) return passed('Everything is committed.');
  return blocked(`Not committed: ${formatSome(changes.map((line) => line.slice(3)))}.`);
}

async function checkManifests({ root }: Checkout): Promise<Outcome> {
  const options = { cwd: root, runsProjectCode: true };
  const failure = await failureOf(async () => {
    await runStep('The build', process.execPath, ['scripts/build.js'], options);
    await runStep('The check of generated files', process.execPath, ['scripts/generate.js', '--check'], options);
  });
  return failure ? blocked(failure.message) : passed('It builds, and the manifests and generated pages are current.');
}

/** Scans all that would ship: the tracked files (source archives) and the build's file manifest (npm package). */
async function checkSecrets(checkout: Checkout): Promise<Outcome> {
  const packed = checkout.readJson(FILE_MANIFEST);
  const paths = new Set([...(await checkout.listGit(['ls-files'])), ...Object.keys(isObject(packed) ? packed : {})]);
  const found = findPrivateFiles(checkout.root, [...paths]);
  if (found.length > 0) return blocked(`These look private, and would be packed: ${formatSome(found, 50)}.`);
  return passed(`No secret or state among ${formatCount(paths.size, 'file')}.`);
}

function checkDefaults(checkout: Checkout): Outcome {
  const schema = checkout.readJson(CONFIG_SCHEMA_FILE);
  if (!isObject(schema)) return blocked(`${CONFIG_SCHEMA_FILE} cannot be read, so the defaults are unknown.`);
  const risky = findRiskyDefaults(schema);
  return risky.length > 0 ? blocked(`By default, ${formatSome(risky)}.`) : passed('Risky features are off by default.');
}

async function checkSigners({ root }: Checkout): Promise<Outcome> {
  const active = (await readSignersFile(join(root, SIGNERS_FILE))).filter(({ retiredAt }) => !retiredAt);
  if (active.length > 0) return passed(`${SIGNERS_FILE} pins ${formatCount(active.length, 'key')}.`);
  return warned(`${SIGNERS_FILE} pins no key, so this release could not verify the next one by itself.`);
}
