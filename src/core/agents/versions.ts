import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import coerce from 'semver/functions/coerce.js';
import type { Check } from '../base/check.js';
import { INSTALL_ROOT } from '../base/installation.js';

/** `key` is its entry in manifests/agent-versions.json, and `upgrade` the command that updates it. */
export type Product = { key: string; title: string; upgrade: string };

type Versions = { tested: string[]; minimum?: string };

/** Warns of an untested version. One that differs from a tested one only in its patch number counts as tested. */
export function versionChecks({ key, title, upgrade }: Product, printed: string): Check[] {
  const manifest = JSON.parse(readFileSync(join(INSTALL_ROOT, 'manifests/agent-versions.json'), 'utf8'));
  const { tested, minimum }: Versions = manifest[key];
  const name = `${title} version`;
  const version = coerce(printed);
  if (version && minimum && version.compare(minimum) < 0) {
    return [{ name, status: 'FAIL', detail: `${version} is older than ${minimum}.`, fix: upgrade }];
  }
  if (version && tested.some((known) => known.startsWith(`${version.major}.${version.minor}.`))) return [];
  const finding = version ? `${version} is untested` : 'It does not tell its version';
  const detail = `${finding}. The tests run ${tested.join(' and ')}.`;
  const isOlder = version && tested.every((known) => version.compare(known) < 0);
  const fix = isOlder ? upgrade : 'Nothing, unless jobs misbehave. Then report it, with `bridge diagnostics`.';
  return [{ name, status: 'WARN', detail, fix }];
}
