import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import coerce from 'semver/functions/coerce.js';
import type { Check } from '../../core/base/check.js';
import { INSTALL_ROOT } from '../../core/base/installation.js';

type Agent = 'hermes' | 'codex' | 'opencode';

type Versions = { tested: string[]; minimum?: string };

const AGENTS: Record<Agent, { title: string; upgrade: string }> = {
  hermes: { title: 'Hermes', upgrade: 'hermes update' },
  codex: { title: 'Codex', upgrade: 'npm install -g @openai/codex' },
  opencode: { title: 'OpenCode', upgrade: 'opencode upgrade' },
};

/** Says nothing of a version that differs from a tested one only in its patch number. */
export function versionChecks(agent: Agent, printed: string): Check[] {
  const manifest = JSON.parse(readFileSync(join(INSTALL_ROOT, 'manifests/agent-versions.json'), 'utf8'));
  const { tested, minimum }: Versions = manifest[agent];
  const { title, upgrade } = AGENTS[agent];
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
