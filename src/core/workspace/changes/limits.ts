import { MIB } from '../../base/text/sizes.js';

/** A larger file is named but not recorded. */
export const MAX_FILE_BYTES: number = 10 * MIB;

/** The most files, folders and links in a workspace when its job starts, and the most bytes in them. */
export const MAX_PATHS = 100_000;
export const MAX_TOTAL_BYTES: number = 2048 * MIB;

export const MAX_PATCH_BYTES: number = 8 * MIB;

/** How many paths inside uncovered folders a snapshot looks at, to tell whether a job changed them. */
export const MAX_CHECKED_PATHS = { inFolder: 100_000, inAll: 250_000 };
