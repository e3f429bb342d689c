import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Git } from './git.js';
import { childOf, onDisk, type RawPath, toBytes, toRaw, toText } from './names.js';
import { readLines } from './streams.js';

/**
 * Lets git apply ignore rules without entering the workspace, where a FIFO named `.gitignore` would make it hang. Git
 * sees a skeleton in our own folder instead: empty folders, and copies of the ignore files.
 */
export class IgnoreRules {
  private readonly root: string;
  private tops = 0;

  constructor(private readonly git: Git) {
    this.root = join(git.folder, 'skeleton');
    mkdirSync(this.root);
  }

  /** A new place in the skeleton that no rule reaches yet. Each repository needs one, also if it lies in another. */
  addTop(): RawPath {
    return String(this.tops++);
  }

  /** A rule such as `build/` matches only what git finds to be a folder. */
  addFolder(path: RawPath): void {
    mkdirSync(onDisk(this.root, path), { recursive: true });
  }

  /** `texts` are ignore files that apply from `folder` down. Where two disagree, the later one wins. */
  addRules(folder: RawPath, texts: string[]): void {
    const rules = texts.filter(Boolean).map((text) => text.replace(/^\xef\xbb\xbf/, ''));
    if (rules.length === 0) return;
    this.addFolder(folder);
    writeFileSync(onDisk(this.root, childOf(folder, '.gitignore')), toBytes(rules.join('\n')));
  }

  async findIgnored(paths: RawPath[]): Promise<Set<RawPath>> {
    if (paths.length === 0) return new Set();
    const input = join(this.git.folder, 'paths');
    // The leading ./ keeps git from reading a name such as `:(top)` as an instruction.
    writeFileSync(input, toBytes(paths.map((path) => `./${path}\0`).join('')));
    const options = { cwd: this.root, env: { GIT_WORK_TREE: this.root }, input, noMatchCode: 1 };
    const output = await this.git.run(['check-ignore', '--no-index', '--stdin', '-z'], options);
    return new Set(Array.from(readLines(output, '\0'), (line) => line.slice('./'.length)));
  }
}

/** The path of the owner's global ignore file, as the repository at `top` sees it. */
export async function askGlobalExcludes(git: Git, top: RawPath | undefined): Promise<RawPath> {
  const answer = await git.ask(['config', '--path', '--get', 'core.excludesFile'], top ? toText(top) : git.folder);
  const [named] = answer ? readLines(answer) : [];
  return named ?? toRaw(join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore'));
}
