// Names and paths that are particular to releases of hermes-bridge. Other projects can be verified too.

export const PROJECT_NAME = 'hermes-bridge';

/** Paths, the same in a checkout, in the package and in an installed copy. */
export const STAMP_FILE = 'dist/build.json';
export const FILE_MANIFEST = 'dist/files.json';
export const SIGNERS_FILE = 'manifests/release-signers.json';
export const TOOL_CONTRACT_FILE = 'manifests/tools-27.json';
export const CONFIG_SCHEMA_FILE = 'manifests/config.schema.json';

export function versionOfTag(tag: string): string {
  return tag.replace(/^v(?=\d)/, '');
}
