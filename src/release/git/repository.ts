import { createHash, type Hash } from 'node:crypto';
import { BridgeError } from '../../core/base/errors.js';
import { MIB } from '../../core/base/text/sizes.js';
import { basicEnvironment, type Environment } from '../../core/os/environment.js';
import { gitLaunch } from '../../core/os/git.js';
import { type RunResult, runProgram } from '../../core/os/run.js';
import { broken, reasonOf } from '../refusals.js';

export type ObjectFormat = 'sha1' | 'sha256';

export type GitObject = { id: string; type: string; body: Buffer };

/** A clone may come from anyone, so its replacement refs and grafts must not change what an id means. */
const GUARDS: Environment = {
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_GRAFT_FILE: '/dev/null',
  LC_ALL: 'C',
};

export function objectFormatOf(id: string): ObjectFormat {
  return id.length === 64 ? 'sha256' : 'sha1';
}

/** A hash that yields an object's id once it has been fed the body. */
export function startObjectHash(format: ObjectFormat, type: string, size: number): Hash {
  return createHash(format).update(`${type} ${size}\0`);
}

export class Repository {
  constructor(
    readonly folder: string,
    private readonly env: Environment = basicEnvironment(),
  ) {}

  run(args: string[], input?: string): Promise<RunResult> {
    const git = gitLaunch(['-C', this.folder, ...args], {}, { ...this.env, ...GUARDS });
    return runProgram(git.file, git.args, { env: git.env, input, timeoutMs: 300_000, maxBytes: 256 * MIB });
  }

  /** The output of a command that has no reason to fail in a sound repository. */
  async output(args: string[], input?: string): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.run(args, input);
    if (exitCode === 0) return stdout;
    throw broken(`git ${args[0]} failed: ${reasonOf(stderr.toString().trim())}.`, 'Make a fresh, full clone.');
  }

  async text(args: string[]): Promise<string> {
    return (await this.output(args)).toString().trimEnd();
  }

  async requireRepository(): Promise<void> {
    const { exitCode, stderr } = await this.run(['rev-parse', '--git-dir']);
    if (exitCode === 0) return;
    const message = `git cannot use ${this.folder}: ${reasonOf(stderr.toString().split('\n')[0])}.`;
    throw new BridgeError('usage', message, "Give a clone of the project's repository with --repo.");
  }

  /** The id under exactly `refs/tags/NAME`. A short name could pick another ref, or be read as revision syntax. */
  async findTag(name: string): Promise<string | undefined> {
    const { exitCode, stdout } = await this.run(['show-ref', '--verify', '--hash', `refs/tags/${name}`]);
    return exitCode === 0 ? stdout.toString().trim() : undefined;
  }

  async requireTag(name: string): Promise<string> {
    const id = await this.findTag(name);
    if (id) return id;
    await this.requireRepository();
    const action = 'Check the name with `git tag`, or run `git fetch --tags`.';
    throw new BridgeError('usage', `There is no tag ${name} in ${this.folder}.`, action);
  }

  async readObject(id: string): Promise<GitObject> {
    return nextObject(await this.output(['cat-file', '--batch'], `${id}\n`), 0, id).object;
  }

  async readObjects(ids: Iterable<string>): Promise<Map<string, GitObject>> {
    const wanted = [...new Set(ids)];
    const batch = await this.output(['cat-file', '--batch'], wanted.map((id) => `${id}\n`).join(''));
    const objects = new Map<string, GitObject>();
    let offset = 0;
    for (const id of wanted) {
      const { object, end } = nextObject(batch, offset, id);
      objects.set(id, object);
      offset = end;
    }
    return objects;
  }
}

/** git does not check a loose object against its id when reading it, so each object is hashed here. */
function nextObject(batch: Buffer, offset: number, id: string): { object: GitObject; end: number } {
  const start = batch.indexOf('\n', offset) + 1;
  const [, type = '', size] = batch.toString('latin1', offset, start - 1).split(' ');
  if (size === undefined) throw broken(`The repository lacks object ${id}.`, 'Make a fresh, full clone.');
  const body = batch.subarray(start, start + Number(size));
  if (startObjectHash(objectFormatOf(id), type, body.length).update(body).digest('hex') !== id) {
    throw broken(`Object ${id} in the repository does not hold what its id says.`, 'Make a fresh clone.');
  }
  return { object: { id, type, body }, end: start + body.length + 1 };
}
