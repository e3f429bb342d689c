// Whether a project looks ready for release. Only `planReleaseTests` runs any of the project's code.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { attempt } from '../../../core/base/attempt.js';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import { clip } from '../../../core/base/text/code-points.js';
import { digString, parseJson } from '../../../core/base/text/json.js';
import { readFound, walkFiles } from '../../../core/os/files/walk.js';
import { findFiles } from '../../../core/workspace/search/search.js';
import { anyObject, type Fields, string, stringOrNull, strings } from '../../declare/results.js';
import type { Change } from '../change.js';
import { planTest } from '../commands/commands.js';
import type { Outcome } from '../commands/run.js';
import type { Operator } from '../operator.js';
import { gitIn, repoStatus, splitNames } from '../workspace/git.js';

export const readinessFields = {
  status: string,
  blocking_issues: strings,
  non_blocking_issues: strings,
  version: stringOrNull,
  repo_status: anyObject,
  test_result: anyObject.nullable(),
};

/** Names that are protected from reading, but are normal in a release. */
const USUALLY_PUBLIC = /\.(example|sample|template|npmrc|crt|cer)$/i;

export async function releaseDoctor(
  operator: Operator,
  workdir: string | null,
  test_result: Outcome | null = null,
): Promise<Fields<typeof readinessFields>> {
  const folder = workdir === null ? INSTALL_ROOT : operator.access.forRunning(workdir, 'allowed');
  const read = (name: string): string | undefined =>
    readFound({ relative: name, path: join(folder, name) })?.toString();
  const git = await gitIn(folder);
  const repo_status = await repoStatus(git);
  const version = versionIn(read);
  const shipped = repo_status.is_git_repo ? splitNames(await git('ls-files', '-z')) : await namesBelow(folder);
  const secrets = shipped.filter(
    (name) => !USUALLY_PUBLIC.test(name) && operator.access.hides(join(folder, name), false),
  );
  const locked = digString(parseJson(read('package-lock.json') ?? ''), 'version');
  const tagged = version !== null && (await git('tag', '--list', '--', version, `v${version}`));

  const blocking_issues = [
    secrets.length > 0 && `Files that may hold secrets would ship: ${clip(secrets.join(', '), 1000)}.`,
    version === null && 'Neither package.json nor pyproject.toml gives a version.',
    test_result?.success === false && `The tests failed, with code ${test_result.returncode}.`,
  ].filter((issue) => issue !== false);
  const non_blocking_issues = [
    !repo_status.is_git_repo && 'The folder is not a git repository.',
    repo_status.clean === false && 'There are uncommitted changes.',
    locked !== undefined && locked !== version && 'package-lock.json has another version.',
    Boolean(tagged) && `Version ${version} is tagged already.`,
    read('CHANGELOG.md')?.includes(version ?? '') === false && `CHANGELOG.md does not mention ${version}.`,
    operator.settings.apply_mode === 'direct' && 'The operator tools are in direct mode.',
  ].filter((issue) => issue !== false);
  const unblocked = non_blocking_issues.length > 0 ? 'WARN' : 'PASS';
  const status = blocking_issues.length > 0 ? 'BLOCKED' : unblocked;
  return { status, blocking_issues, non_blocking_issues, version, repo_status, test_result };
}

export function planReleaseTests(operator: Operator, workdir: string | null, timeout: number): Change {
  const folder = operator.access.forRunning(workdir ?? INSTALL_ROOT, 'allowed');
  const command = existsSync(join(folder, 'package.json')) ? 'npm test' : 'python3 -m pytest -q';
  const { plan, apply } = planTest(operator, { command, workdir: folder, timeout });
  return { plan, apply: async () => releaseDoctor(operator, folder, await apply()) };
}

function versionIn(read: (name: string) => string | undefined): string | null {
  const manifest = read('package.json')?.trim();
  const project = manifest ? parseJson(manifest) : attempt(() => parseToml(read('pyproject.toml') ?? '').project);
  return digString(project, 'version')?.match(/^[\w.+-]{1,64}$/)?.[0] ?? null;
}

async function namesBelow(folder: string): Promise<string[]> {
  const isInstalled = (name: string): boolean => ['node_modules', '.venv'].includes(basename(name));
  return (await findFiles(walkFiles(folder, isInstalled), () => true)).paths;
}
