import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError, systemCode } from '../../core/base/errors.js';
import { broken } from '../refusals.js';

/** How an asset is tied to the signer: it equals the signed tree, it or its hash is signed, or the tag builds to it. */
export type Tie = 'signed-tree' | 'signed-sums' | 'signature' | 'rebuild';

export type Asset = {
  /** The path below the assets folder. */
  name: string;
  /** The file may change after verification, so code that uses it should check its bytes against this hash. */
  sha256: string;
  kind: 'source' | 'package' | 'other';
  tied_by: Tie[];
};

const MAX_ASSETS = 1000;
const ONLY_THE_RELEASE = "Give --assets a folder that holds the release's files and nothing else.";

/** Every file below `folder`. We open only these names, and never a path taken from the release's own files. */
export function listAssetFiles(folder: string): string[] {
  const files: string[] = [];
  const pending = [''];
  for (const prefix of pending) {
    for (const entry of readFolder(join(folder, prefix))) {
      const name = prefix + entry.name;
      if (entry.isDirectory()) pending.push(`${name}/`);
      else if (entry.isFile()) files.push(name);
      else throw broken(`${name} is a link or a device, not a regular file.`, ONLY_THE_RELEASE);
      if (files.length + pending.length - 1 > MAX_ASSETS) {
        throw new BridgeError('usage', `${folder} holds more than ${MAX_ASSETS} entries.`, ONLY_THE_RELEASE);
      }
    }
  }
  return files.sort();
}

function readFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw new BridgeError('usage', `${folder} cannot be listed (${systemCode(error)}).`, ONLY_THE_RELEASE);
  }
}
