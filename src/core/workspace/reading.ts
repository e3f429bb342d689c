// Opens a file or folder below one of a caller's granted folders, unless it is protected.
import { join, relative } from 'node:path';
import { BridgeError } from '../base/errors.js';
import { asStored, isWithin, realPath } from '../base/paths.js';
import { type Held, protectedPath, withBeneath, withRoot } from '../os/files/beneath.js';
import { compileProtection, type Protection } from './protection.js';

/** The granted folders, as the owner spelled them. It is plain data, so that a job can carry it to its supervisor. */
export type Scope = { roots: string[]; protection: Protection };

/** An open file or folder. `name` is its absolute path, and `hides` tells whether a path below it is protected. */
export type Allowed = Held & { name: string; hides(below: string): boolean };

/** Keeps an absolute path open while `use` runs. A path below none of the roots is refused in the words of `outside`. */
export async function withGranted<T>(
  { roots, protection }: Scope,
  asked: string,
  outside: { message: string; action: string },
  use: (held: Allowed) => Promise<T>,
): Promise<T> {
  const path = asStored(asked);
  const isProtected = compileProtection(protection);
  for (const root of roots) {
    const spelling = [root, realPath(root)].find((folder) => isWithin(folder, path));
    if (!spelling) continue;
    const below = relative(spelling, path);
    const name = join(root, below);
    return withRoot(root, (held) => {
      const hides = (inner: string): boolean => isProtected('/', join(held.realPath, below, inner).slice(1));
      // This comes before the file is opened, so that the answer does not tell whether a protected file exists.
      if (hides('') || isProtected('/', name.slice(1))) throw protectedPath();
      return withBeneath(held, below, (found) => use({ ...found, name, hides }));
    });
  }
  throw new BridgeError('policy_denied', outside.message, outside.action);
}
