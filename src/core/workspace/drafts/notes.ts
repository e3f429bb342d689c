// Points out the changes that would run without anyone asking for it. It goes by names, so it is a help and no proof.
import { basename } from 'node:path';
import type { Change } from '../changes/compare.js';
import { involvesFile } from '../changes/compare.js';
import { toText } from '../changes/names.js';
import { stored, type Version } from './version.js';

export const NOTE_KINDS = {
  package_script: 'can run when packages are installed, built or tested',
  hook: 'can run when you use git',
  ci: 'can run in CI, with its secrets',
  agent_settings: 'can change what an agent does or may run',
  editor_settings: 'can run when an editor opens the folder',
  shell: 'can run when a shell enters the folder',
  link: 'is a new or changed symlink',
  executable: 'is newly executable',
  not_shown: 'is binary or too large, so the diff does not show what it holds',
} as const;

/** `detail` is a link's target, or the entries of a package.json that changed. It is the job's text. */
export type Note = { path: string; kind: keyof typeof NOTE_KINDS; detail?: string };

/** Names of files or folders, at any depth. */
const NAMES: [Note['kind'], RegExp][] = [
  ['package_script', named('setup.py setup.cfg pyproject.toml conftest.py sitecustomize.py *.pth tox.ini noxfile.py')],
  ['package_script', named('binding.gyp .pnpmfile.cjs pnpm-workspace.yaml .yarnrc* .yarn bunfig.toml composer.json')],
  ['package_script', named('build.rs .cargo Gemfile *.gemspec *.gradle *.gradle.kts gradlew .mvn mvnw')],
  ['package_script', named('Cargo.toml rust-toolchain rust-toolchain.toml go.mod go.work requirements*.txt')],
  ['hook', named('.husky .githooks .git-hooks .pre-commit-config.yaml *lefthook* .lintstagedrc* lint-staged.config.*')],
  ['hook', named('.gitattributes .gitmodules .lfsconfig')],
  // This file makes a folder a bare repository, whose settings git then obeys.
  ['hook', /(^|\/)HEAD$/],
  ['ci', named('.github/workflows .github/actions .gitea .forgejo .gitlab-ci.yml .gitlab .circleci .buildkite')],
  ['ci', named('.travis.yml .drone.yml .woodpecker* Jenkinsfile *-pipelines.yml *appveyor.yml .readthedocs.*')],
  [
    'agent_settings',
    named('AGENTS*.md CLAUDE*.md GEMINI.md .agents .claude .codex .gemini .hermes* .mcp.json .aider*'),
  ],
  [
    'agent_settings',
    named('.cursor .cursorrules .windsurf* .clinerules .opencode opencode.json* copilot-instructions.md'),
  ],
  ['editor_settings', named('.vscode *.code-workspace .idea .zed .devcontainer* .exrc .nvim.lua .dir-locals.el')],
  ['shell', named('.envrc .direnv mise.toml .mise* .tool-versions flake.nix shell.nix .autoenv*')],
];

/** The fields of a package.json that hold commands, say which program runs them, or bring in packages with their own. */
const COMMAND_FIELDS = [
  ...['scripts', 'bin', 'packageManager', 'husky', 'simple-git-hooks', 'lint-staged'],
  ...[
    'dependencies',
    'devDependencies',
    'optionalDependencies',
    'peerDependencies',
    'overrides',
    'resolutions',
    'pnpm',
  ],
];

/**
 * `folder` holds the content of the changes, or only their old side if `afterFolder` is given. `hooks` is the folder of
 * the repository's own hooks.
 */
export function findNotes(changes: Change[], folder: string, hooks?: string, afterFolder: string = folder): Note[] {
  return changes.flatMap((change) => {
    if (change.protected || !involvesFile(change)) return [];
    const path = toText(change.path);
    const [before, after] = [stored(folder, change.before), stored(afterFolder, change.after)];
    const notes: Note[] = [];
    const kind = hooks && path.startsWith(`${hooks}/`) ? 'hook' : NAMES.find(([, names]) => names.test(path))?.[0];
    // An agent's settings may have held its limits, so their loss counts too.
    if (!after?.content) return kind === 'agent_settings' ? [{ path, kind }] : [];
    if (kind) notes.push({ path, kind });
    // One NUL in a comment makes a script binary to git, and it still runs.
    if (!change.lines) notes.push({ path, kind: 'not_shown' });
    const commands = basename(path) === 'package.json' ? changedCommands(before, after) : [];
    if (commands.length > 0) notes.push({ path, kind: 'package_script', detail: commands.join(', ') });
    if (after?.type === 'symlink') notes.push({ path, kind: 'link', detail: after.read().toString() });
    if (isExecutable(after) && !isExecutable(before)) notes.push({ path, kind: 'executable' });
    return notes;
  });
}

function named(patterns: string): RegExp {
  const names = patterns.replaceAll('.', '\\.').replaceAll('*', '[^/]*').replaceAll(' ', '|');
  return new RegExp(`(^|/)(${names})(/|$)`, 'i');
}

function isExecutable(version: Version | undefined): boolean {
  return version?.type === 'file' && (version.mode & 0o111) !== 0;
}

function changedCommands(before: Version | undefined, after: Version | undefined): string[] {
  const [old, fresh] = [readCommands(before), readCommands(after)];
  if (!fresh) return ['not readable as JSON'];
  return [...fresh].filter(([name, command]) => old?.get(name) !== command).map(([name]) => name);
}

function readCommands(manifest: Version | undefined): Map<string, string> | undefined {
  try {
    const fields = JSON.parse(new TextDecoder().decode(manifest?.read()));
    const entries = COMMAND_FIELDS.flatMap((field): [string, unknown][] => {
      const value: unknown = fields[field] ?? {};
      if (typeof value !== 'object') return [[field, value]];
      return Object.entries({ ...value }).map(([name, command]) => [`${field}.${name}`, command]);
    });
    return new Map(entries.map(([name, command]) => [name, JSON.stringify(command)]));
  } catch {
    return undefined;
  }
}
