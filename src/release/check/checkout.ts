import { join } from 'node:path';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { digString, parseJson } from '../../core/base/text/json.js';
import { Repository } from '../git/repository.js';
import { PROJECT_NAME } from '../project.js';

export type Outcome = { status: 'PASS' | 'WARN' | 'BLOCKED'; detail: string };

export const passed = (detail: string): Outcome => ({ status: 'PASS', detail });
export const warned = (detail: string): Outcome => ({ status: 'WARN', detail });
export const blocked = (detail: string): Outcome => ({ status: 'BLOCKED', detail });

/** A working tree of this project. */
export class Checkout {
  readonly repository: Repository;

  private constructor(readonly root: string) {
    this.repository = new Repository(root);
  }

  static async open(folder: string): Promise<Checkout> {
    const repository = new Repository(folder);
    await repository.requireRepository();
    const checkout = new Checkout(await repository.text(['rev-parse', '--show-toplevel']));
    if (digString(checkout.readJson('package.json'), 'name') === PROJECT_NAME) return checkout;
    throw new BridgeError('usage', `${checkout.root} is not a checkout of ${PROJECT_NAME}.`, 'Give one with --repo.');
  }

  get version(): string {
    return digString(this.readJson('package.json'), 'version') ?? 'none';
  }

  readJson(path: string): unknown {
    return parseJson(readSettingsFile(join(this.root, path)) ?? '');
  }

  /** The entries that a git command prints with `-z`. */
  async listGit(args: string[]): Promise<string[]> {
    return (await this.repository.text([...args, '-z'])).split('\0').filter(Boolean);
  }
}
