import { BridgeError } from '../../base/errors.js';
import { MIB } from '../../base/text/sizes.js';
import { oneLine } from '../../base/text/terminal.js';
import { basicEnvironment } from '../../os/environment.js';
import { type GitSettings, gitLaunch } from '../../os/git.js';
import { filtersOff } from '../../os/git-reading.js';
import { type RunResult, runProgram } from '../../os/run.js';
import { type RawPath, toBytes, toText } from '../changes/names.js';

const LIMITS = { timeoutMs: 120_000, maxBytes: 500 * MIB };
const IDENTITY = ['EMAIL', 'GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL', 'GIT_COMMITTER_NAME', 'GIT_COMMITTER_EMAIL'];

/** `index` is a file to use in the place of the repository's own. */
type Options = { input?: string; index?: string };

/**
 * Runs git's plumbing in a repository of the owner's, never in a copy. Hooks, monitors and filters are off, since the
 * owner's settings may name a script in the workspace that a job has rewritten. Input and output are raw bytes.
 */
export class OwnerGit {
  /** From every scope, in order, so the last value of a key is the one that counts. */
  readonly settings: [key: string, value: string][] = [];
  private overrides: GitSettings = {};

  private constructor(readonly top: RawPath) {}

  static async open(top: RawPath): Promise<OwnerGit> {
    const git = new OwnerGit(top);
    const listed = await git.run(['config', '--list', '--show-scope', '-z']);
    for (const [, scope, line = ''] of listed.matchAll(/([^\0]*)\0([^\0]*)\0/g)) {
      // These are our own overrides, which would hide the owner's hooks folder.
      if (scope === 'command') continue;
      const [key = '', ...value] = line.split('\n');
      git.settings.push([key, value.length > 0 ? value.join('\n') : 'true']);
    }
    // Even writing the index can run a filter.
    git.overrides = { 'core.splitIndex': 'false', ...filtersOff(git.settings.map(([key]) => toText(key))) };
    return git;
  }

  setting(name: string): string | undefined {
    return this.settings.findLast(([key]) => key === name)?.[1];
  }

  async run(args: string[], options: Options = {}): Promise<string> {
    const { exitCode, stdout, stderr } = await this.start(args, options);
    if (exitCode === 0) return stdout.toString('latin1');
    const cause = /^(?:fatal|error): (.*)/m.exec(stderr.toString())?.[1] ?? `exit code ${exitCode}`;
    const message = `git ${args[0]} failed in ${oneLine(toText(this.top))}: ${oneLine(cause)}`;
    throw new BridgeError('unavailable', message, 'Mend that, then run the same command again.');
  }

  /** For output whose items each end in a NUL. */
  async list(args: string[], options: Options = {}): Promise<string[]> {
    return (await this.run(args, options)).split('\0').slice(0, -1);
  }

  /** The one line that git answers, or undefined if its answer is no. */
  async ask(args: string[]): Promise<string | undefined> {
    const { exitCode, stdout } = await this.start(args, {});
    return exitCode === 0 ? stdout.toString().trim() : undefined;
  }

  resolve(revision: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--quiet', '--verify', revision]);
  }

  private start(args: string[], { input = '', index }: Options): Promise<RunResult> {
    const base = { ...basicEnvironment(IDENTITY), ...(index && { GIT_INDEX_FILE: index }) };
    const git = gitLaunch(['-C', toText(this.top), ...args], this.overrides, base);
    return runProgram(git.file, git.args, { ...LIMITS, env: git.env, input: toBytes(input) });
  }
}
