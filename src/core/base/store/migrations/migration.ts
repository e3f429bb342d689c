/** A released migration is never edited. It only adds, unless `breaking` tells older releases to stay away. */
export type Migration = { name: string; sql: string; breaking?: true };
