import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError, systemCode } from '../../base/errors.js';
import { basicEnvironment, type Environment } from '../../os/environment.js';
import { gitLaunch } from '../../os/git.js';
import { startRun } from '../../os/run.js';

/** `ask` gets little time, since a job can rig the owner's repository so that git hangs. */
const TIMEOUT_SECONDS = { run: 120, ask: 10 };

type Options = {
  cwd?: string;
  env?: Environment;
  input?: string;
  /** Git settings that override every config file. */
  settings?: Record<string, string>;
  /** An exit code that stands for an empty answer, and not for a failure. */
  noMatchCode?: number;
};

/** Runs git with files for its input and output, so that none of either passes through this process's memory. */
export class Git {
  private runs = 0;

  /** `folder` is an empty repository of our own, which also holds the output. */
  private constructor(readonly folder: string) {}

  /** The caller removes its `folder`. */
  static create(parent: string): Git {
    const folder = join(parent, 'git');
    for (const name of ['objects', 'refs', 'info']) mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, 'HEAD'), 'ref: refs/heads/none\n');
    return new Git(folder);
  }

  static async using<T>(parent: string, work: (git: Git) => Promise<T>): Promise<T> {
    const git = Git.create(parent);
    try {
      return await work(git);
    } finally {
      rmSync(git.folder, { recursive: true, force: true });
    }
  }

  /** Runs in our own repository, without anyone's settings. Returns the file that holds the output. */
  async run(args: string[], options: Options = {}): Promise<string> {
    const isolated = { GIT_DIR: this.folder, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };
    const env = { ...isolated, HOME: this.folder, XDG_CONFIG_HOME: this.folder, ...options.env };
    const { output, timedOut } = await this.start(args, { ...options, env }, TIMEOUT_SECONDS.run);
    if (output) return output;
    if (timedOut) {
      const message = `git ${args[0]} took over ${TIMEOUT_SECONDS.run} s while the workspace was being recorded.`;
      throw new BridgeError(
        'limit_exceeded',
        message,
        'Ignore large folders in .gitignore, or use a smaller workspace.',
      );
    }
    const message = `git ${args[0]} failed while the workspace was being recorded.`;
    throw new BridgeError('unavailable', message, 'Check that the disk has room and git is up to date.');
  }

  /** Runs in the owner's repository, with file monitors and fetching off. Returns undefined if git gives no answer. */
  async ask(args: string[], folder: string): Promise<string | undefined> {
    return (await this.start(['-C', folder, ...args], {}, TIMEOUT_SECONDS.ask)).output;
  }

  private async start(
    args: string[],
    options: Options,
    seconds: number,
  ): Promise<{ output?: string; timedOut: boolean }> {
    const { cwd = this.folder, input, settings, noMatchCode = 0 } = options;
    const launch = { ...gitLaunch(args, settings, { ...basicEnvironment(), ...options.env }), cwd };
    const output = join(this.folder, `output-${this.runs++}`);
    const stdin = input ? openSync(input, 'r') : 'ignore';
    const stdout = openSync(output, 'wx', 0o600);
    try {
      const { ended } = await startRun(launch, [stdin, stdout, 'ignore'], AbortSignal.timeout(seconds * 1000));
      const exit = await ended;
      return { output: exit === 0 || exit === noMatchCode ? output : undefined, timedOut: exit === 'timed_out' };
    } catch (error) {
      if (!(error instanceof BridgeError && error.code === 'unavailable')) throw error;
      const message = `git, which records a job's changes, cannot be started (${systemCode(error.cause)}).`;
      throw new BridgeError('unavailable', message, 'Install git and put it on PATH.', { cause: error });
    } finally {
      closeSync(stdout);
      if (stdin !== 'ignore') closeSync(stdin);
    }
  }
}
