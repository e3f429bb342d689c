import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { failureOf } from '../../core/base/attempt.js';
import { BridgeError } from '../../core/base/errors.js';
import { sha256File } from '../../core/os/files/digest.js';
import { withScratchFolder } from '../files.js';
import { exportTag } from '../git/export.js';
import { Repository } from '../git/repository.js';
import { readSignedTag } from '../git/tag.js';
import { PROJECT_NAME, versionOfTag } from '../project.js';
import { buildPackage, requireThisProject } from '../source/package.js';
import { TaggedSource } from '../source/tagged-source.js';
import { signWithGpg } from './sign.js';

export type BuildOptions = {
  tag: string;
  repo: string;
  out: string;
  sign?: boolean;
  signingKey?: string;
  onProgress?: (text: string) => void;
};

export type BuildResult = {
  ok: true;
  tag: string;
  commit: string;
  out: string;
  assets: { name: string; sha256: string }[];
  signed: boolean;
  warnings: string[];
};

/** Makes a release's files from the tag alone. If any step fails, nothing is written to `out`. */
export async function buildRelease(options: BuildOptions): Promise<BuildResult> {
  const out = resolve(options.out);
  requireEmpty(out);
  const source = await readReleaseTag(new Repository(options.repo), options.tag);
  const { name: tag, commit } = source.tag;

  return withScratchFolder(async (stage) => {
    options.onProgress?.(`Building ${tag} from commit ${commit}.`);
    const assets = await makeAssets(source, stage);
    const sums = formatSums(assets);
    writeFileSync(join(stage, 'SHA256SUMS'), sums);
    if (options.sign) {
      options.onProgress?.('Signing SHA256SUMS.');
      writeFileSync(join(stage, 'SHA256SUMS.asc'), await signWithGpg(source.repository, sums, options.signingKey));
    }
    mkdirSync(out, { recursive: true });
    for (const name of readdirSync(stage)) copyFileSync(join(stage, name), join(out, name));
    return { ok: true, tag, commit, out, assets, signed: options.sign ?? false, warnings: await tagWarnings(source) };
  });
}

export function formatSums(assets: BuildResult['assets']): string {
  return assets.map(({ name, sha256 }) => `${sha256}  ${name}\n`).join('');
}

function requireEmpty(out: string): void {
  if (existsSync(out) && (!statSync(out).isDirectory() || readdirSync(out).length > 0)) {
    throw new BridgeError('usage', `${out} is not an empty folder.`, 'Give --out a new folder, to hold one release.');
  }
}

async function readReleaseTag(repository: Repository, name: string): Promise<TaggedSource> {
  const id = await repository.requireTag(name);
  const commit = await repository.text(['rev-parse', '--verify', `${id}^{commit}`]);
  const source = await TaggedSource.read(repository, { name, id, commit });
  await requireThisProject(source);
  const { version } = await source.readIdentity();
  if (name === `v${version}`) return source;
  const action = 'Set the version, run `bridge release check`, and tag again.';
  throw new BridgeError('usage', `Tag ${name} holds version ${version}, whose tag is v${version}.`, action);
}

async function makeAssets(source: TaggedSource, stage: string): Promise<BuildResult['assets']> {
  const stem = `${PROJECT_NAME}-${source.tag.name}`;
  await buildPackage(source, join(stage, `${PROJECT_NAME}-${versionOfTag(source.tag.name)}.tgz`));
  const formats = ['tar.gz', 'zip'] as const;
  const targets = formats.map((format) => ({ format, file: join(stage, `${stem}.${format}`), prefix: `${stem}/` }));
  await exportTag(source.repository, source.tag, targets);
  const names = readdirSync(stage).sort();
  return Promise.all(names.map(async (name) => ({ name, sha256: await sha256File(join(stage, name)) })));
}

/** An unsigned tag only gets a warning, so that a release can be rehearsed. */
async function tagWarnings({ repository, tag }: TaggedSource): Promise<string[]> {
  const failure = await failureOf(() => readSignedTag(repository, tag.name, tag.id));
  return failure ? [`${failure.message} This release will not verify.`] : [];
}
