import { join } from 'node:path';
import { digString, parseJson } from '../../core/base/text/json.js';
import { compareListings, type Difference, formatDifferences } from '../archive/compare.js';
import { readTree, readTreeFile } from '../archive/git-tree.js';
import type { ArchiveContents, Listing } from '../archive/listing.js';
import { readArchive } from '../archive/read.js';
import { withScratchFolder } from '../files.js';
import { exportTag } from '../git/export.js';
import { type ObjectFormat, objectFormatOf, type Repository } from '../git/repository.js';
import type { TaggedCommit } from '../git/tag.js';
import { broken } from '../refusals.js';
import { canAbbreviateTo, idsOfCommit, telltaleDigits } from './abbreviations.js';

export type PackageIdentity = { name?: string; version?: string };

export function parsePackageIdentity(bytes: Buffer | undefined): PackageIdentity {
  const manifest = parseJson(new TextDecoder().decode(bytes));
  return { name: digString(manifest, 'name'), version: digString(manifest, 'version') };
}

/** The git tree that a tag names, against which every asset is compared. */
export class TaggedSource {
  private exported?: Promise<ArchiveContents>;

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

  /** How `listing` differs from this tree. The tree's .gitattributes explain the `excused` differences. */
  async compare(listing: Listing): Promise<{ faults: Difference[]; excused: Difference[] }> {
    const differences = compareListings(this.tree, listing);
    const excused = await this.findExcused(differences, listing);
    return {
      faults: differences.filter((difference) => !excused.has(difference)),
      excused: differences.filter((difference) => excused.has(difference)),
    };
  }

  /** Throws unless `listing` equals this tree, but for what its .gitattributes explain. */
  async verifyCopy(name: string, listing: Listing): Promise<void> {
    const { faults } = await this.compare(listing);
    if (faults.length === 0) return;
    throw broken(`${name} differs from the tree of ${this.tag.name}: ${formatDifferences(faults, 50)}.`);
  }

  /** The differences that `git archive` makes too, because of `export-ignore`, `export-subst`, `ident` or `eol`. */
  private async findExcused(differences: Difference[], listing: Listing): Promise<Set<Difference>> {
    const suspects = differences.filter(({ change, detail }) => change !== 'extra' && !detail);
    if (suspects.length === 0) return new Set();
    const attributeFiles = [...this.tree.keys()].filter((path) => /(^|\/)\.gitattributes$/.test(path));
    if (attributeFiles.length === 0) return new Set();

    this.exported ??= this.readExport();
    const exported = (await this.exported).listing;
    const isAsExported = ({ path }: Difference): boolean => exported.get(path)?.id === listing.get(path)?.id;
    const isRewritten = ({ path }: Difference): boolean =>
      listing.has(path) && exported.has(path) && exported.get(path)?.id !== this.tree.get(path)?.id;
    const doubtful = suspects.filter((suspect) => !isAsExported(suspect) && isRewritten(suspect));
    const excused = [...suspects.filter(isAsExported), ...(await this.findAbbreviated(doubtful, listing))];
    // git exported these objects without checking them. `readObjects` checks their hashes against the signed tree.
    const rewritten = excused.filter(({ change }) => change === 'changed').map(({ path }) => path);
    await this.repository.readObjects([...attributeFiles, ...rewritten].map((path) => this.tree.get(path)?.id ?? ''));
    return new Set(excused);
  }

  /** The files that differ from our own export only in how many digits of an id they show. */
  private async findAbbreviated(changed: Difference[], listing: Listing): Promise<Difference[]> {
    if (changed.length === 0) return [];
    const { commit } = this.tag;
    const ids = idsOfCommit(commit, (await this.repository.readObject(commit)).body);
    const paths = changed.map(({ path }) => path);
    const { kept } = await this.readExport(telltaleDigits(commit), paths);
    return changed.filter(({ path }) => {
      const exported = kept.get(path);
      return exported && canAbbreviateTo(listing.get(path)?.id ?? '', exported, ids);
    });
  }

  private readExport(abbreviate?: number, keep?: string[]): Promise<ArchiveContents> {
    return withScratchFolder(async (folder) => {
      const file = join(folder, 'export.tar');
      await exportTag(this.repository, this.tag, [{ file, format: 'tar', abbreviate }]);
      return readArchive(file, this.format, keep);
    });
  }
}
