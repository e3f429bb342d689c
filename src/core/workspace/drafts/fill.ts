// Decides what goes into a copy, what is overlaid and what is left out.
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { holdsUserHome, isWithin } from '../../base/paths.js';
import { ancestorsOf, type RawPath, realRaw, toBytes, toRaw, toText } from '../changes/names.js';
import { belongsToTop, openRepository, type Repository } from '../changes/repository.js';
import { findRepository } from '../changes/survey.js';
import { compileProtection, type Protection, type ProtectionTest } from '../protection.js';
import { Copier, suitsOverlay, type Verdict } from './copier.js';
import { alternatesOf, copyGitFolder, excuseMissing } from './copy-git.js';
import type { Copy, CopyMount } from './layout.js';
import { OwnerGit } from './owner-git.js';
import { holdsPackages, type SecretFinder, secretFinder, toCovers, tokenFilesOf } from './secrets.js';

export type CopyRequest = {
  workspace: string;
  protection: Protection;
  /** Whether the sandbox can put an overlay on this folder. If not, it is copied. */
  canOverlay: (folder: string) => boolean;
  /** Real paths that the sandbox will show although they are protected. Each needs an empty place in the merge base. */
  shared?: string[];
};

/** Paths here are absolute, but for those in `ignored`. */
export class Filler {
  private readonly copy: Copy;
  private readonly copier = new Copier();
  private readonly root: RawPath;
  private readonly files: RawPath;
  private readonly byName: ProtectionTest;
  private readonly byPlace: ProtectionTest;
  private readonly findSecrets: SecretFinder;
  private readonly packageFolders: RawPath[] = [];
  private readonly leftOut = new Set<RawPath>();
  private readonly repositories: Repository[] = [];

  constructor(
    private readonly request: CopyRequest,
    private readonly places: { folder: string; files: string },
    private readonly ignored: Set<RawPath>,
  ) {
    const { workspace, protection } = request;
    const mounts: Copy['mounts'] = [{ kind: 'copy', source: places.files, target: workspace }];
    this.copy = { workspace, mounts, hidden: [], leftOut: [] };
    this.root = toRaw(workspace);
    this.files = toRaw(places.files);
    this.byName = compileProtection(protection);
    this.byPlace = compileProtection({ ...protection, exemptNames: ['*'] });
    this.findSecrets = secretFinder(protection);
  }

  async run(): Promise<Copy> {
    this.copier.add(this.root, this.files, (path, isFolder) => this.judge(path, isFolder));
    await this.copier.write();
    for (const path of this.copier.unreadable) this.leftOut.add(path);
    for (const repository of this.repositories) {
      const git = await OwnerGit.open(repository.top);
      if (belongsToTop(repository, git.setting('core.worktree'))) {
        await this.addRepository(repository, git, join(this.files, relative(this.root, repository.top)));
      } else this.leftOut.add(join(repository.top, '.git'));
    }
    await this.addEnclosingRepository();
    this.makeMountPoints();
    return { ...this.copy, leftOut: [...this.leftOut].map((path) => toText(this.inside(path))).sort() };
  }

  private makeMountPoints(): void {
    const { workspace, shared = [] } = this.request;
    for (const path of shared.filter((path) => [...this.leftOut].some((out) => isWithin(out, toRaw(path))))) {
      const [point, stats] = [
        join(this.places.files, relative(workspace, path)),
        statSync(path, { throwIfNoEntry: false }),
      ];
      if (!stats) continue;
      mkdirSync(stats.isDirectory() ? point : dirname(point), { recursive: true });
      if (!stats.isDirectory()) writeFileSync(point, '');
    }
  }

  private judge(path: RawPath, isFolder: boolean): Verdict {
    if (path === this.root) return 'copy';
    if (path.endsWith('/.git')) {
      const repository = openRepository(dirname(path));
      if (repository && this.mayShow(repository)) this.repositories.push(repository);
      return 'skip';
    }
    if (this.isProtected(path, isFolder)) {
      this.leftOut.add(path);
      return 'skip';
    }
    if (!isFolder || !this.ignored.has(this.inside(path))) return 'copy';
    if (holdsPackages(path)) this.packageFolders.push(path);
    if (!this.isOverlaid(path)) return 'copy';
    const hidden = toCovers(this.findSecrets(this.copy.workspace, path));
    if (!hidden) return 'copy';
    this.copy.hidden.push(...hidden);
    this.mount('overlay', path, path);
    return 'hollow';
  }

  private isProtected(path: RawPath, isFolder: boolean): boolean {
    const packages = this.packageFolders.find((folder) => isWithin(folder, path));
    if (packages && tokenFilesOf(packages).includes(path)) return true;
    return (packages ? this.byPlace : this.byName)(this.copy.workspace, toText(this.inside(path)), isFolder);
  }

  /** A job that worked in place may have planted a `.git` whose parts are links to the owner's secrets. */
  private mayShow({ own, common }: Repository): boolean {
    return this.isStore(join(common, 'objects')) && !this.liesInProtectedPlace(realRaw(join(own, 'HEAD')));
  }

  private isStore(objects: RawPath): boolean {
    const real = realRaw(objects);
    return basename(real) === 'objects' && !this.liesInProtectedPlace(real);
  }

  private liesInProtectedPlace(real: RawPath): boolean {
    return this.request.protection.paths.some((place) => isWithin(toRaw(place), real));
  }

  /** The job sees the repository's top folder with only its `.git`, its ignore rules and the workspace in it. */
  private async addEnclosingRepository(): Promise<void> {
    const repository = findRepository(this.root);
    // One that spans the whole home, or tracks nothing here, is not this project's, and its history stays private.
    if (!repository || repository.top === this.root || holdsUserHome(toText(repository.top))) return;
    if (!this.mayShow(repository)) return;
    const { top } = repository;
    const inner = relative(top, this.root);
    const git = await OwnerGit.open(top);
    if (!belongsToTop(repository, git.setting('core.worktree'))) return;
    if (!(await git.run(['ls-files', '--', `:(literal)${toText(inner)}`]))) return;
    const around = join(toRaw(this.places.folder), 'around');
    mkdirSync(toBytes(join(around, inner)), { recursive: true });
    for (const folder of ['', ...ancestorsOf(inner)]) {
      for (const name of ['.gitignore', '.gitattributes'])
        this.copier.add(join(top, folder, name), join(around, folder, name));
    }
    this.mount('copy', around, top);
    await this.addRepository(repository, git, around);
  }

  private async addRepository(repository: Repository, git: OwnerGit, copiedTop: RawPath): Promise<void> {
    const { top, common } = repository;
    const to = join(copiedTop, '.git');
    copyGitFolder(repository, git, to, this.copier);
    // The refs go first, so that the objects hold all that they name even if the owner commits just now.
    await this.copier.write();
    this.addObjects(join(common, 'objects'), join(to, 'objects'), join(top, '.git/objects'));
    this.addBorrowedObjects(join(common, 'objects'));
    await this.copier.write();
    const isLeftOut = (path: RawPath): boolean =>
      [...ancestorsOf(path), path].some((each) => this.leftOut.has(join(top, each)));
    if (this.leftOut.size > 0 || !isWithin(this.root, top)) {
      await excuseMissing(git, to, (path) => !isWithin(this.root, join(top, path)) || isLeftOut(path));
    }
    if (!isWithin(top, this.root)) return;
    const hooks = git.setting('core.hookspath');
    this.copy.hooks = hooks && toText(relative(this.root, resolve(top, hooks)));
    this.copy.head = await git.resolve('HEAD');
  }

  /** Puts a store of objects at `to`, which the job sees as `target`. Returns whether it was copied there. */
  private addObjects(store: RawPath, to: RawPath, target: RawPath): boolean {
    const source = realRaw(store);
    mkdirSync(toBytes(to), { recursive: true });
    const overlaid = this.isOverlaid(source);
    if (overlaid) this.mount('overlay', source, target);
    else this.copier.add(source, to);
    return !overlaid;
  }

  /** The stores that `store` borrows from appear at their own paths, which is where git looks for them. */
  private addBorrowedObjects(store: RawPath): void {
    const { mounts } = this.copy;
    for (const other of alternatesOf(store).filter((each) => this.isStore(each))) {
      if (isWithin(this.root, other) || mounts.some(({ target }) => target === toText(other))) continue;
      const to = join(toRaw(this.places.folder), `borrowed-${mounts.length}`);
      if (this.addObjects(other, to, other)) this.mount('copy', to, other);
      this.addBorrowedObjects(other);
    }
  }

  private mount(kind: CopyMount['kind'], source: RawPath, target: RawPath): void {
    this.copy.mounts.push({ kind, source: toText(source), target: toText(target) });
  }

  private isOverlaid(folder: RawPath): boolean {
    return suitsOverlay(folder) && this.request.canOverlay(toText(folder));
  }

  private inside(path: RawPath): RawPath {
    return path.slice(this.root.length + 1);
  }
}
