// Which files the operator tools may touch. The usual grants and protection apply, except that some parts of Hermes's
// home are open, since looking after Hermes is what these tools are for.
import { join, resolve } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { hermesFiles } from '../../core/base/config/hermes-files.js';
import { configuredPath } from '../../core/base/config/load.js';
import { BridgeError } from '../../core/base/errors.js';
import { expandTilde } from '../../core/base/home.js';
import { asStored, isWithin, realPath } from '../../core/base/paths.js';
import { protectedPath } from '../../core/os/files/beneath.js';
import { checkWritable, grantedPaths, grantFor, listGrants } from '../../core/workspace/grants.js';
import { configuredProtection } from '../../core/workspace/owner-protection.js';
import {
  buildProtection,
  buildProtectionInsideHermes,
  compileProtection,
  type Protection,
  type ProtectionTest,
} from '../../core/workspace/protection.js';
import { hermesRoot, isFolder, type Profile } from './profiles.js';

/** Where a tool may work: in the allowed folders, or wherever nothing is protected. */
export type Reach = 'allowed' | 'anywhere';

/** The parts of a profile that hold no secret. Everything else is closed, including any file that a later Hermes adds. */
const OPEN_PARTS = ['SOUL.md', 'skills', 'memories', 'scripts', 'logs', 'cron/output'];

/** These tools can reach a whole machine and write to it, so they also avoid folders that merely might hold secrets. */
const DOUBTFUL_FOLDERS = ['.config', '.docker', 'credentials', 'secrets', 'vault', 'pairing'];

export class Access {
  /** The owner's allowed folders. */
  readonly roots: string[];
  readonly protection: Protection;
  private readonly hermesHomes: string[];
  private readonly openParts: string[];
  private readonly protectedOutside: ProtectionTest;
  private readonly protectedInside: ProtectionTest;

  constructor(
    private readonly bridge: Bridge,
    profiles: Profile[],
    allowedProfiles: Profile[],
  ) {
    const { home, config } = bridge;
    const configured = hermesFiles(home, config);
    // Listed by path, since each may be a symlink to a file whose name is not protected.
    const secretFiles = profiles.flatMap(({ folder, files }) => [files.env, files.config, join(folder, 'auth.json')]);
    const denied = config.operator.denied_paths.map((path) => configuredPath(home, path));
    const { names, paths, exemptNames } = configuredProtection(bridge);
    const extra = { names: [...DOUBTFUL_FOLDERS, ...names], paths: [...paths, ...denied, ...secretFiles], exemptNames };
    this.roots = grantedPaths(bridge, 'operator');
    this.hermesHomes = [hermesRoot(configured), ...profiles.map(({ folder }) => folder)].map(realPath);
    this.openParts = allowedProfiles.flatMap(({ folder }) => OPEN_PARTS.map((part) => join(realPath(folder), part)));
    this.protection = buildProtection(home, Object.values(configured), {
      ...extra,
      paths: [...extra.paths, ...this.hermesHomes],
    });
    this.protectedOutside = compileProtection(this.protection);
    this.protectedInside = compileProtection(buildProtectionInsideHermes(home, [], extra));
  }

  /** The real path of something in an allowed folder or an open part of Hermes. */
  forReading(asked: string): string {
    const path = this.locate(asked);
    return this.hermesHomeOf(path) ? path : this.requireAllowed(path);
  }

  /** Only the owner level may write Hermes's files directly. Other levels use the tools that take Hermes's locks. */
  forWriting(asked: string, reach: Reach): string {
    const path = this.locate(asked);
    checkWritable(this.bridge, path);
    if (reach === 'anywhere') return path;
    if (this.hermesHomeOf(path)) {
      const message = "Hermes's files are changed with the skill, memory and config tools.";
      throw new BridgeError('policy_denied', message, 'Work without it, or ask the owner to do this part.');
    }
    return this.requireAllowed(path);
  }

  /** The folder in which a program is to run. */
  forRunning(asked: string | null, reach: Reach): string {
    const path = this.locate(asked ?? this.roots[0] ?? '~');
    if (reach === 'allowed') this.requireAllowed(path);
    if (isFolder(path)) return path;
    throw new BridgeError('not_found', 'workdir is not a folder.', 'Give the absolute path of one that exists.');
  }

  /** Returns the real path. Refuses a protected path or link, in the same words whether or not the file exists. */
  locate(asked: string): string {
    if (asked.length > 4096 || /\p{Cc}/u.test(asked)) {
      const message = 'The path holds a control character, or more than 4096 characters.';
      throw new BridgeError('invalid_argument', message, 'Give a plain path.');
    }
    const named = asStored(resolve(this.roots[0] ?? this.hermesHomes[0] ?? '/', expandTilde(asked)));
    const path = realPath(named);
    const protectedLink = named !== path && this.protectedInside('/', named.slice(1), isFolder(path));
    if (!protectedLink && !this.hides(path, isFolder(path))) return path;
    throw protectedPath();
  }

  /** Whether a real path is protected. A walk that has already checked the parent folders passes the last `name`. */
  hides(path: string, folder: boolean, name?: string): boolean {
    const hermesHome = this.hermesHomeOf(path);
    const start = name === undefined ? (hermesHome ?? '/') : path.slice(0, -name.length);
    const below = path.slice(start.length).replace(/^\//, '');
    if (!hermesHome) return this.protectedOutside(start, below, folder);
    const open = this.openParts.some((part) => isWithin(part, path) || (folder && isWithin(path, part)));
    return !open || this.protectedInside(start, below, folder);
  }

  hermesHomeOf(path: string): string | undefined {
    return this.hermesHomes.find((folder) => isWithin(folder, path));
  }

  private requireAllowed(path: string): string {
    if (grantFor(listGrants(this.bridge, 'operator'), path)) return path;
    const action = "The owner can add its folder to operator.allowed_paths in the bridge's config.";
    throw new BridgeError('policy_denied', 'The path lies outside the allowed folders.', action);
  }
}
