import { join } from 'node:path';
import { digString, parseJson } from '../../core/base/text/json.js';
import { compareListings, type Difference, formatDifference } from '../archive/compare.js';
import { readTree, readTreeFile } from '../archive/git-tree.js';
import type { Listing } from '../archive/listing.js';
import { readArchive } from '../archive/read.js';
import { withScratchFolder } from '../files.js';
import { exportTag } from '../git/export.js';
import { type ObjectFormat, objectFormatOf, type Repository } from '../git/repository.js';
import type { TaggedCommit } from '../git/tag.js';
import { broken, formatSome } from '../refusals.js';

export type PackageIdentity = { name?: string; version?: string };

export function parsePackageIdentity(bytes: Buffer | undefined): PackageIdentity {
  const manifest = parseJson(new TextDecoder().decode(bytes));
  return { name: digString(manifest, 'name'), version: digString(manifest, 'version') };
}

/** The git tree that a tag names, against which every asset is compared. */
export class TaggedSource {
  private exported?: Promise<Listing>;

  private constructor(
    readonly repository: Repository,
    readonly tag: TaggedCommit,
    readonly tree: Listing,
  ) {}

  static async read(repository: Repository, tag: TaggedCommit): Promise<TaggedSource> {
    return new TaggedSource(repository, tag, await readTree(repository, tag.commit));
  }

  get format(): ObjectFormat {
    return objectFormatOf(this.tag.commit);
  }

  readFile(path: string): Promise<Buffer | undefined> {
    return readTreeFile(this.repository, this.tree, path);
  }

  async readIdentity(): Promise<PackageIdentity> {
    return parsePackageIdentity(await this.readFile('package.json'));
  }

  /** Throws unless `listing` equals this tree. Returns the differences that the tree's .gitattributes explain. */
  async verifyCopy(name: string, listing: Listing): Promise<Difference[]> {
    const differences = compareListings(this.tree, listing);
    const excused = await this.findExcused(differences, listing);
    const faults = differences.filter((difference) => !excused.has(difference));
    if (faults.length === 0) return differences;
    throw broken(`${name} differs from the tree of ${this.tag.name}: ${formatSome(faults.map(formatDifference), 50)}.`);
  }

  /** The differences that `git archive` makes too, because of `export-ignore`, `export-subst`, `ident` or `eol`. */
  private async findExcused(differences: Difference[], listing: Listing): Promise<Set<Difference>> {
    const suspects = differences.filter(({ change, detail }) => change !== 'extra' && !detail);
    if (suspects.length === 0) return new Set();
    const attributeFiles = [...this.tree.keys()].filter((path) => /(^|\/)\.gitattributes$/.test(path));
    if (attributeFiles.length === 0) return new Set();

    this.exported ??= this.listExport();
    const exported = await this.exported;
    const excused = suspects.filter(({ path }) => exported.get(path)?.id === listing.get(path)?.id);
    // git exported these objects without checking them. `readObjects` checks their hashes against the signed tree.
    const rewritten = excused.filter(({ change }) => change === 'changed').map(({ path }) => path);
    await this.repository.readObjects([...attributeFiles, ...rewritten].map((path) => this.tree.get(path)?.id ?? ''));
    return new Set(excused);
  }

  private listExport(): Promise<Listing> {
    return withScratchFolder(async (folder) => {
      const file = join(folder, 'export.tar');
      await exportTag(this.repository, this.tag, [{ file, format: 'tar' }]);
      return (await readArchive(file, this.format)).listing;
    });
  }
}
