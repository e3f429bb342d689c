// Before a snapshot reads any file, a survey finds the repositories in the workspace and what their rules ignore.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Entry, unlessOutOfReach } from './entry.js';
import type { Git } from './git.js';
import { askGlobalExcludes, IgnoreRules } from './ignores.js';
import { ancestorsOf, childOf, listFolder, parentOf, type RawPath, toBytes, toRaw, toText } from './names.js';
import { hashOf } from './packs.js';
import {
  openRepository,
  type Repository,
  type RepositoryState,
  readLinked,
  readPlain,
  readState,
} from './repository.js';
import { readLines, readPieces } from './streams.js';
import { verifyWithinLimits, type Walk } from './walk.js';

export type Survey = Pick<Walk, 'ignored' | 'leftOut'> & {
  /** By the path of each `.git`, which starts with `..` for a repository around the workspace. */
  repositories: Map<RawPath, RepositoryState>;
};

export type SurveyRequest = {
  workspace: string;
  /** False leaves out the nested repositories, except those that were recorded before the job. */
  nested: boolean;
  /** Only for the snapshot after a job: the folders and the skipped paths of the one before it. */
  before?: Map<RawPath, Entry['type']>;
  /** A copy of the workspace to list in its place. Repositories are still the workspace's, so no `.git` in it is read. */
  copy?: string;
  /** Leaves the state of each repository empty, for a caller that does not compare it. */
  withoutState?: true;
};

/** `inSkeleton` is the path by which the ignore rules know it. */
type Child = { path: RawPath; inSkeleton: RawPath; isFolder: boolean };

/** A folder without `inSkeleton` lies below no rules. */
type Folder = { path: RawPath; inSkeleton?: RawPath };

export class Surveyor {
  private readonly survey: Survey = { ignored: new Set(), leftOut: new Set(), repositories: new Map() };
  private readonly workspace: RawPath;
  private readonly rules: IgnoreRules;
  /** What the repositories track, with the folders that lead there. */
  private readonly tracked = new Set<RawPath>();

  constructor(
    private readonly git: Git,
    private readonly request: SurveyRequest,
  ) {
    this.workspace = toRaw(request.workspace);
    this.rules = new IgnoreRules(git);
  }

  /** Goes down one level of folders at a time, so that git runs at most once per level and no ignored folder is entered. */
  async run(): Promise<Survey> {
    const { ignored } = this.survey;
    const top: Folder = { path: '', inSkeleton: await this.joinEnclosingRepository() };
    let count = 0;
    for (let folders = [top]; folders.length > 0; ) {
      const level: Child[][] = [];
      for (const folder of folders) level.push(await this.enter(folder));
      const children = level.flat();
      const undecided = children.filter(({ path }) => !this.isDecided(path));
      const matched = await this.rules.findIgnored(undecided.map(({ inSkeleton }) => inSkeleton));
      folders = [];
      for (const { path, inSkeleton, isFolder } of children) {
        if (matched.has(inSkeleton)) ignored.add(path);
        if (this.request.before?.get(path) === 'skipped' || ignored.has(path)) continue;
        verifyWithinLimits({ paths: ++count, bytes: 0 }, this.request.before !== undefined);
        if (isFolder) folders.push({ path, inSkeleton });
      }
    }
    return this.survey;
  }

  /** No rule applies to what git tracks. And a path stays recorded or skipped as it was before the job. */
  private isDecided(path: RawPath): boolean {
    return this.tracked.has(path) || (this.request.before?.has(path) ?? false);
  }

  private async enter({ path: folder, inSkeleton: outer }: Folder): Promise<Child[]> {
    const { nested, before } = this.request;
    const place = join(this.workspace, folder);
    const listed = this.request.copy ? join(toRaw(this.request.copy), folder) : place;
    const names = unlessOutOfReach(() => listFolder(toBytes(listed)), []);
    const repository = names.some(({ name }) => name === '.git') ? openRepository(place) : undefined;
    if (repository && folder && !nested && !before?.has(folder)) {
      this.survey.leftOut.add(folder);
      return [];
    }
    if (repository) await this.watch(repository, folder);
    const isRoot = repository !== undefined || outer === undefined;
    const here = isRoot ? this.rules.addTop() : outer;
    const texts = isRoot ? await this.rootRules(place, repository) : [];
    if (names.some(({ name }) => name === '.gitignore')) texts.push(readPlain(join(listed, '.gitignore')));
    // The skeleton needs the name `.gitignore` for the rules, so a folder of that name is not entered.
    const children = names
      .filter(({ name }) => name !== '.git')
      .map(({ name, isFolder }) => ({
        path: childOf(folder, name),
        inSkeleton: childOf(here, name),
        isFolder: isFolder && name !== '.gitignore',
      }));
    // A path that only just fits in the workspace can be too long for the skeleton. Nothing below it is then ignored.
    return unlessOutOfReach(() => {
      this.rules.addRules(here, texts);
      for (const { path, inSkeleton, isFolder } of children) {
        if (isFolder && !this.isDecided(path)) this.rules.addFolder(inSkeleton);
      }
      return children;
    }, []);
  }

  /**
   * Applies the rules of a repository around the workspace, unless they ignore all of it, as a dotfiles one might.
   * Returns the workspace's path in the skeleton, if they apply.
   */
  private async joinEnclosingRepository(): Promise<RawPath | undefined> {
    const repository = findRepository(this.workspace);
    if (!repository || repository.top === this.workspace) return undefined;
    const { top } = repository;
    const [inner, skeletonTop] = [relative(top, this.workspace), this.rules.addTop()];
    const inSkeleton = join(skeletonTop, inner);
    this.rules.addFolder(inSkeleton);
    for (const folder of ['', ...ancestorsOf(inner)]) {
      const shared = folder ? [] : await this.rootRules(top, repository);
      this.rules.addRules(join(skeletonTop, folder), [...shared, readPlain(join(top, folder, '.gitignore'))]);
    }
    await this.watch(repository, '');
    return (await this.rules.findIgnored([inSkeleton])).size === 0 ? inSkeleton : undefined;
  }

  private async rootRules(top: RawPath, repository: Repository | undefined): Promise<string[]> {
    const global = resolve(top, await askGlobalExcludes(this.git, repository?.top));
    const local = repository ? readLinked(join(repository.common, 'info/exclude')) : '';
    return [readLinked(global), local];
  }

  /** Notes the repository's state, and what it tracks from `folder` down. */
  private async watch(repository: Repository, folder: RawPath): Promise<void> {
    const listing = await this.git.ask(['ls-files', '-z', '--stage'], toText(join(this.workspace, folder)));
    const path = childOf(relative(this.workspace, repository.top), '.git');
    this.survey.repositories.set(path, this.request.withoutState ? {} : stateOf(repository, listing));
    for (const line of listing ? readLines(listing, '\0') : []) {
      const file = childOf(folder, line.slice(line.indexOf('\t') + 1));
      for (let each = file; each && !this.tracked.has(each); each = parentOf(each)) this.tracked.add(each);
    }
  }
}

export function findRepository(folder: RawPath): Repository | undefined {
  return openRepository(folder) ?? (basename(folder) ? findRepository(dirname(folder)) : undefined);
}

/** Even `git status` rewrites the index file, so what counts is the `listing` of what is staged. */
function stateOf(repository: Repository, listing: string | undefined): RepositoryState {
  return { ...readState(repository), index: listing ? hashOf(readPieces(listing)) : '' };
}
