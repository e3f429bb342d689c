import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { verifyRelease } from '../../src/release/verify/verify.js';
import type { Gpg, GpgSettings } from './gpg.js';
import { scratch, writeFiles } from './scratch.js';

export const GIT_AND_GPG = { git: 'git', gpg: 'gnupg' };
export const TAG = 'v1.0.0';

export const sha256 = (bytes: string | Buffer) => createHash('sha256').update(bytes).digest('hex');

export const saved = (content: string | Uint8Array) => join(scratch({ file: content }), 'file');

/** A real repository, the key that signs its tags, and a folder for its downloads. */
export class Project {
  readonly repo = scratch();
  assets = scratch();

  constructor(
    readonly gpg: Gpg,
    readonly key: string,
    files: Record<string, string | Uint8Array> = { 'README.md': 'Hello\n', 'src/main.c': 'int main;\n' },
    initArgs: string[] = [],
  ) {
    this.git(['init', '--quiet', '--initial-branch=main', ...initArgs]);
    this.commit(files);
  }

  git(args: string[], input: string | Buffer = '', env = {}) {
    const identity = ['-c', 'user.name=Maintainer', '-c', 'user.email=release@example.org'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.repo,
      env: { PATH: process.env.PATH, GNUPGHOME: this.gpg.home, GIT_CONFIG_NOSYSTEM: '1', ...env },
      input,
      stdio: 'pipe',
      maxBuffer: 2 ** 28,
    });
  }

  id(revision: string) {
    return this.git(['rev-parse', revision]).toString().trim();
  }

  commit(files: Record<string, string | Uint8Array> = {}) {
    writeFiles(this.repo, files);
    this.git(['add', '--all']);
    this.git(['commit', '--quiet', '--allow-empty', '--message', 'Work']);
    return this.id('HEAD');
  }

  tag({ name = TAG, target = 'HEAD', signer = this.key, message = 'Release\n', ...settings }: GpgSettings = {}) {
    this.gpg.configure(settings);
    this.git(['tag', '--force', '--local-user', signer, '--cleanup=verbatim', '--file=-', name, target], message);
    return this;
  }

  /** For tags that git will not make. `sign` gets the payload, and returns what follows it. */
  async craftTag(sign: (payload: string) => string | Buffer | Promise<string>) {
    const payload = `object ${this.id('HEAD')}\ntype commit\ntag ${TAG}\ntagger M <m@example.org> 1 +0000\n\nRelease\n`;
    return this.storeTag(payload + (await sign(payload)));
  }

  editTag(edit: (text: string) => string) {
    return this.storeTag(edit(this.git(['cat-file', 'tag', TAG]).toString()));
  }

  private storeTag(text: string) {
    const id = this.git(['hash-object', '-w', '--literally', '-t', 'tag', '--stdin'], text).toString().trim();
    this.git(['update-ref', `refs/tags/${TAG}`, id]);
    return this;
  }

  archive(format: string, env = {}) {
    return this.git(['archive', `--format=${format}`, `--prefix=tool-${TAG}/`, TAG], '', env);
  }

  /** Starts a new folder of downloads, with unsigned checksums. */
  publish(files: Record<string, string | Uint8Array>) {
    this.assets = scratch(files);
    writeSums(this.assets);
    return this;
  }

  signSums(keys = [this.key], name = 'SHA256SUMS.asc', mode = undefined) {
    writeFileSync(join(this.assets, name), this.gpg.sign(keys, readFileSync(join(this.assets, 'SHA256SUMS')), mode));
    return this;
  }

  verifyTag(options = {}) {
    const pins = { keyFiles: [saved(this.gpg.export(this.key))], fingerprints: [this.key] };
    return verifyRelease({ tag: TAG, repo: this.repo, home: locateHome(scratch()), ...pins, ...options });
  }

  verify(options = {}) {
    return this.verifyTag({ assets: this.assets, ...options });
  }

  /** The arguments of the same check through the CLI. */
  verifyArgs(tag = TAG) {
    const pins = ['--key', saved(this.gpg.export(this.key)), '--fingerprint', this.key];
    return ['release', 'verify', tag, '--repo', this.repo, ...pins];
  }
}

export function writeSums(folder: string) {
  const names = readdirSync(folder).filter((name) => !name.startsWith('SHA256SUMS'));
  const lines = names.map((name) => `${sha256(readFileSync(join(folder, name)))}  ${name}\n`);
  writeFileSync(join(folder, 'SHA256SUMS'), lines.join(''));
}

export const stepOf = (report, name: string) => report.steps.find((step) => step.name === name);

/** Verified, with exactly these warnings. */
export function expectVerified(report, ...warnings: RegExp[]) {
  expect(report.error).toBeNull();
  expect(report.ok).toBe(true);
  expect(report.steps.flatMap((step) => step.warnings)).toEqual(warnings.map((text) => expect.stringMatching(text)));
}

const expectFailure = (code: string) => (report, step: string, words: RegExp | string) => {
  expect(report.error?.message ?? 'verified').toMatch(words);
  expect([report.ok, report.error.code, stepOf(report, step).status]).toEqual([false, code, 'fail']);
};

export const expectBroken = expectFailure('evidence_broken');
export const expectUntrusted = expectFailure('signer_untrusted');
