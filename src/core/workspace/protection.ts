import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { agentFacts } from '../base/bridge/agent-facts.js';
import type { Home } from '../base/home.js';
import { isWithin, realPath } from '../base/paths.js';
import { escapeRegExp } from '../base/text/escape-regexp.js';
import { foldCase } from '../base/text/fold-case.js';
import { PROCESS_FOLDER } from '../os/system.js';
import { entryAt } from '../os/trust.js';
import { ALWAYS_PROTECTED_NAMES, isSecretFile, PROTECTED_NAMES } from './secret-names.js';

/**
 * Files whose content no client may see. Plain data, so that a job can carry it to its supervisor. A file or folder
 * that matches `exemptNames` is not judged by its name, but `paths` still count for it.
 */
export type Protection = { names: string[]; paths: string[]; exemptNames?: string[] };

/**
 * Says whether `relative`, a path with forward slashes below the real folder `root`, is protected. Some names hide a
 * file but not a folder, so without `isFolder` it looks at what is there now.
 */
export type ProtectionTest = (root: string, relative: string, isFolder?: boolean) => boolean;

/** Relative to the user's home. Each agent adds its own `privatePaths`. */
const PROTECTED_FOLDERS: string[] = [
  '.ssh',
  '.aws',
  '.azure',
  '.config/gcloud',
  '.config/gh',
  '.gnupg',
  '.kube',
  '.docker',
  '.hermes',
  '.claude',
  '.claude.json',
  '.hermes-bridge',
  '.config/hermes-mcp-bridge',
  '.config/tunnel-client',
];

/** The built-in rules plus the owner's. `hermesFiles` are Hermes's `.env` and `config.yaml`. */
export function buildProtection(home: Home, hermesFiles: string[], extra: Protection): Protection {
  // The folders of Hermes's files are protected too, unless that would hide the user's whole home.
  const beside = hermesFiles.map(dirname).filter((folder) => !isWithin(folder, homedir()));
  const hermesHomes = [join(homedir(), '.hermes'), process.env.HERMES_HOME ?? '', ...beside];
  return buildProtectionInsideHermes(home, hermesFiles, { ...extra, paths: [...hermesHomes, ...extra.paths] });
}

/** As `buildProtection`, but leaves Hermes's home open. The caller must itself limit which parts of that are read. */
export function buildProtectionInsideHermes(home: Home, hermesFiles: string[], extra: Protection): Protection {
  const { XDG_CONFIG_HOME } = process.env;
  const paths = [
    ...PROTECTED_FOLDERS.filter((folder) => folder !== '.hermes').map((folder) => join(homedir(), folder)),
    ...Object.values(agentFacts()).flatMap((agent) => agent.privatePaths?.() ?? []),
    XDG_CONFIG_HOME && join(XDG_CONFIG_HOME, 'hermes-mcp-bridge'),
    // The config and the state may be symlinks that lead out of the home.
    home.root,
    home.configFile,
    home.state,
    PROCESS_FOLDER,
    ...hermesFiles,
    ...extra.paths,
  ].flatMap((path) => (path ? [resolve(path), realPath(resolve(path))] : []));
  return { ...extra, names: [...PROTECTED_NAMES, ...extra.names], paths: [...new Set(paths)] };
}

/** All names and all paths become one expression each, since a search asks about every file. */
export function compileProtection({ names, paths, exemptNames = [] }: Protection): ProtectionTest {
  const always = anyName(ALWAYS_PROTECTED_NAMES);
  const named = anyName(names);
  const exempt = anyName(exemptNames);
  const pathPattern = anyOf(paths.map((path) => `^${escapeRegExp(foldCase(path).replace(/\/$/, ''))}(?:/|$)`));
  return (root, relative, isFolder) => {
    const full = join(root, relative);
    const foldedFull = foldCase(full);
    const segments = foldName(relative).split('/');
    const judged = segments.map((name) => (exempt.test(name) ? '' : name));
    return (
      segments.some((name) => always.test(name)) ||
      judged.some((name) => name !== '' && named.test(name)) ||
      (judged.at(-1) !== '' &&
        isSecretFile(judged.join('/'), basename(relative)) &&
        !(isFolder ?? entryAt(full)?.isDirectory())) ||
      pathPattern.test(foldedFull) ||
      (foldedFull.includes('/state') && isBridgeState(full))
    );
  };
}

function anyName(patterns: string[]): RegExp {
  return anyOf(patterns.map(foldName).flatMap((name) => [`^${escapeRegExp(name)}$`, globSource(name)]));
}

/** Only *, ? and [...] are special, as in a shell. */
function globSource(name: string): string {
  return picomatch.makeRe(name.replace(/[(){}|+@$^"]/g, '\\$&'), { dot: true, nonegate: true, posix: true }).source;
}

function anyOf(sources: string[]): RegExp {
  return new RegExp(sources.join('|') || '(?!)', 's');
}

/** picomatch's `?` would match half an emoji, so each such character becomes U+FFFD. That can only hide more. */
function foldName(name: string): string {
  return foldCase(name).replace(/[\u{10000}-\u{10FFFF}]/gu, '\uFFFD');
}

/** Any other bridge, the legacy one included, keeps prompts and outputs in a `state` folder beside its config. */
function isBridgeState(path: string): boolean {
  const names = path.split('/');
  const besideConfig = (index: number): boolean =>
    existsSync([...names.slice(0, index), 'bridge-config.json'].join('/'));
  return names.some((name, index) => foldCase(name) === 'state' && besideConfig(index));
}
