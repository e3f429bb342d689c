// Diagnostics to paste into a public bug report: what is wrong, without the owner's names, hosts or paths.
import { existsSync } from 'node:fs';
import { arch, homedir, hostname, release, type } from 'node:os';
import { basename, dirname } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Check } from '../../core/base/check.js';
import { hermesFiles } from '../../core/base/config/hermes-files.js';
import { toBridgeError } from '../../core/base/errors.js';
import { INSTALL_ROOT, LAUNCH_ROOT } from '../../core/base/installation.js';
import { escapeRegExp } from '../../core/base/text/escape-regexp.js';
import { redactSecrets } from '../../core/base/text/redact.js';
import { type Diagnostics, diagnose } from '../../toolsets/default/status.js';
import { readInstalled } from '../setup/installed.js';
import { listWorkspaces } from '../setup/workspaces.js';
import { runDoctor } from './doctor.js';

/** The three sections of hermes-mcp-bridge's report, plus the system and our doctor's checks. */
export type PublicReport = Diagnostics & { system: string; checks: Check[] };

const UNKNOWN_PATH = /(?<![\w>~:/])\/(?!(?:usr|bin|sbin|etc|proc|v1|health)\b)[^\s'"`,]*[^\s'"`,.:]/g;
const REMOTE_HOST = /(?<=:\/\/)(?!127\.0\.0\.1\b|localhost\b|platform\.openai\.com\b)[^\s'"`,]+/g;

export async function publicReport(bridge: Bridge): Promise<PublicReport> {
  const [agents, { checks }] = await Promise.all([diagnose(bridge).catch(unreadable), runDoctor(bridge)]);
  const wsl = process.env.WSL_DISTRO_NAME ? ' (WSL)' : '';
  const report = { system: `${type()} ${release()} ${arch()}${wsl}`, checks, ...agents };
  const redact = redactor(privateNames(bridge));
  return JSON.parse(JSON.stringify(report), (key, value) => {
    if (typeof value !== 'string') return value;
    // These fields hold only our fixed words, which must not be masked if one happens to equal the user's name.
    return ['status', 'code'].includes(key) ? value : redact(value);
  });
}

/** Puts the error in each section instead of throwing, since a broken config is the usual reason for a report. */
function unreadable(cause: unknown): Diagnostics {
  const { code, message, action } = toBridgeError(cause);
  const failure = { ok: false, error: message, code, action };
  return { hermes: { hermes: failure }, codex: { codex: failure }, local_hands: { local_hands: failure } };
}

/** Each text that could identify the owner, paired with the mask that replaces it. */
function privateNames(bridge: Bridge): [string, string][] {
  const users = [process.env.USER, process.env.LOGNAME, basename(homedir())];
  const names: [string | null | undefined, string][] = [
    [bridge.home.root, '<bridge-home>'],
    [INSTALL_ROOT, '<installation>'],
    [LAUNCH_ROOT, '<installation>'],
    [homedir(), '~'],
    [hostname(), '<host>'],
    ...users.map((user): [string | undefined, string] => [user, '<user>']),
  ];
  try {
    const hermesHome = dirname(hermesFiles(bridge.home, bridge.config).env);
    if (existsSync(hermesHome)) names.push([hermesHome, '<hermes-home>']);
    for (const [index, { path, hands }] of listWorkspaces(bridge).entries()) {
      names.push([path, `<workspace-${index + 1}>`], [hands, `<workspace-${index + 1}>`]);
    }
    const { connections, tunnel } = readInstalled(bridge.home);
    for (const { project } of connections) names.push([project, '<project>']);
    names.push([tunnel?.id, '<tunnel-id>']);
  } catch {
    // If the settings cannot be read, none of the names in them is in the report either.
  }
  return names.flatMap(([name, mask]) => (name && name !== '/' ? [[name, mask]] : []));
}

/** Replaces all names in one pass, longest first, so that no name is then found inside a mask. */
function redactor(names: [string, string][]): (text: string) => string {
  const masks = new Map(names.toReversed());
  const choices = [...masks.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const known = new RegExp(`(?<!\\w)(?:${choices.join('|')})(?!\\w)`, 'g');
  return (text) =>
    redactSecrets(text)
      .replace(REMOTE_HOST, '<address>')
      .replace(known, (name) => masks.get(name) ?? name)
      .replace(/~\/(?!\.)[^\s'"`,]+/g, '~/<path>')
      .replace(UNKNOWN_PATH, '<path>');
}
