// Bundles src/ into dist/. What must start quickly is kept in few files, since Node pays for each file that it loads.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { root } from './project.js';
import { UNBUNDLED } from './unbundled.js';

/** With the light modules that `release verify` needs, so that it can do without the `core` group. */
const MAIN_MODULES = [
  'main',
  'core/base/home',
  'core/base/config/settings-file',
  'core/base/installation',
  'core/os/environment',
  'core/base/paths',
  'core/os/start',
  'core/base/text/code-points',
  'core/base/text/json',
  'core/base/text/sha256',
  'release/project',
];

/** Each of these files takes along all that it imports and that no group before it has taken. */
const START_UP_GROUPS = [
  { name: 'main', test: (id) => MAIN_MODULES.some((name) => id.endsWith(`/src/${name}.ts`)) },
  { name: 'core', test: /\/src\/(cli\/version|toolsets\/default\/tools\/toolset)\.ts$/ },
  { name: 'stdio', test: /\/src\/cli\/serve\.ts$/ },
];

/** The SDK's server imports a JSON Schema validator whether or not it is given one, and ours is given one. */
const withoutValidator = {
  name: 'without-validator',
  transform: {
    filter: { id: /@modelcontextprotocol\/sdk\/dist\/esm\/server\/index\.js$/ },
    handler: (code) => code.replace(/^import \{ AjvJsonSchemaValidator \}.*$/m, ''),
  },
};

/** Returns the path of every module that the bundle holds. */
export async function bundle() {
  const commands = readdirSync(join(root, 'src/commands'), { recursive: true }).filter((file) => file.endsWith('.ts'));
  const programs = ['main.ts', 'reference.ts', ...commands.sort().map((file) => `commands/${file}`)];
  const builds = await Promise.all([
    bundleApart(programs, 'chunks', START_UP_GROUPS),
    // A home that runs another version loads nothing else of this one.
    bundleApart(['launch.ts'], 'launch', []),
    // A supervisor is judged by its size, so it shares no file with the rest. Every job waits for it to start, and
    // CommonJS spares it Node's loader for ES modules.
    bundleApart(['supervisor.ts'], 'supervisor', [], 'cjs'),
    bundleApart(['poster.ts'], 'poster', []),
    // Copied into sandboxes, so each must be one file.
    bundleApart(['forwarder.ts'], 'forwarder', [], 'cjs'),
    bundleApart(['acp-client.ts'], 'acp-client', [], 'cjs'),
  ]);
  return builds.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? []));
}

function bundleApart(entries, chunkFolder, groups, format = 'esm') {
  const extension = format === 'cjs' ? 'cjs' : 'js';
  return build({
    cwd: root,
    input: Object.fromEntries(entries.map((file) => [file.replace(/\.ts$/, ''), `src/${file}`])),
    platform: 'node',
    // oclif looks for a compiler only when it runs from source.
    external: [...UNBUNDLED, 'typescript'],
    resolve: {
      // The ES module builds of dependencies can be trimmed, and some UMD builds cannot be bundled at all.
      mainFields: ['module', 'main'],
      // The target of a linked node_modules is no part of the project.
      symlinks: false,
    },
    transform: {
      target: 'node20',
      // CommonJS dependencies expect these, and an ES module has neither.
      define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
    },
    // A dependency of oidc-provider calls eval, on text of its own.
    checks: { eval: false },
    plugins: [withoutValidator],
    preserveEntrySignatures: 'allow-extension',
    output: {
      dir: 'dist',
      format,
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `${chunkFolder}/[name]-[hash].${extension}`,
      codeSplitting: { groups },
      // Libraries read the names of their own classes and functions: oidc-provider files each record under one.
      keepNames: true,
      // Less to parse at start-up.
      minify: { compress: { keepNames: { function: true, class: true } }, mangle: false },
    },
  });
}
