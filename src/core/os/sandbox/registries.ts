// Where each package manager keeps its registry settings, and which of them a job gets. Keys are chosen by name, so a
// kind of token that nobody has thought of stays behind too.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { userConfigFolder } from '../places.js';

export type Registry = {
  /** The owner's files. Later ones win. */
  sources: string[];
  /** The file in the job's home. */
  target: string;
  format: 'ini' | 'yarnrc' | 'toml' | 'yaml';
  /** Matches the way to a value, with dots between the keys. Positions in a list are left out. */
  keys: RegExp;
};

const NPM_KEYS = anyOf([
  '(@[^:]+:)?registry|strict-ssl|cafile|replace-registry-host',
  // A project that guards its installs must not get an unguarded one from a draft.
  'ignore-scripts|min-release-age|allow-git',
  // Without these an install would write other files than the owner's does.
  'legacy-peer-deps|package-lock|save-exact|save-prefix|node-linker|shamefully-hoist|auto-install-peers',
]);

export const REGISTRY_VARIABLES: RegExp = anyOf([
  '(npm|pnpm)_config_(@.+:)?registry',
  'YARN_(NPM_REGISTRY_SERVER|REGISTRY)',
  'COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)',
  'PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST)',
  'UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|NATIVE_TLS|INSECURE_HOST)',
  'CARGO_(REGISTRIES_.+_(INDEX|PROTOCOL)|REGISTRY_DEFAULT)',
  'GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|TOOLCHAIN)',
]);

/** Each names a file of certificates. */
export const CERTIFICATE_VARIABLES: RegExp = anyOf([
  'SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|(GIT_SSL|CARGO_HTTP)_CAINFO|PIP_CERT|npm_config_cafile',
]);
export const CERTIFICATE_KEYS: RegExp = /(^|\.)(cafile|cert|cainfo|httpsCaFilePath)$/;

/** A copy lacks the `.npmrc` of the `workspace`, which is protected, so its settings go with the owner's. */
export function registries(workspace?: string): Registry[] {
  const { env } = process;
  const inHome = (name: string): string => join(homedir(), name);
  return [
    {
      sources: [
        ...['/etc/npmrc', env.NPM_CONFIG_GLOBALCONFIG || join(process.execPath, '../../etc/npmrc')],
        env.NPM_CONFIG_USERCONFIG || env.npm_config_userconfig || inHome('.npmrc'),
        ...(workspace ? [join(workspace, '.npmrc')] : []),
      ],
      target: '.npmrc',
      format: 'ini',
      keys: NPM_KEYS,
    },
    { sources: [userConfigFolder('pnpm/rc')], target: '.config/pnpm/rc', format: 'ini', keys: NPM_KEYS },
    { sources: [inHome('.yarnrc')], target: '.yarnrc', format: 'yarnrc', keys: NPM_KEYS },
    {
      sources: [inHome('.yarnrc.yml')],
      target: '.yarnrc.yml',
      format: 'yaml',
      keys: /^((npmScopes\.[^.]+\.)?npmRegistryServer|unsafeHttpWhitelist|httpsCaFilePath)$/,
    },
    {
      sources: ['/etc/pip.conf', inHome('.pip/pip.conf'), userConfigFolder('pip/pip.conf'), env.PIP_CONFIG_FILE ?? ''],
      target: '.config/pip/pip.conf',
      format: 'ini',
      keys: /^(global|install)\.((extra[-_])?index[-_]url|trusted[-_]host|cert|timeout)$/,
    },
    {
      sources: ['/etc/uv/uv.toml', env.UV_CONFIG_FILE || userConfigFolder('uv/uv.toml')],
      target: '.config/uv/uv.toml',
      format: 'toml',
      keys: /^((pip\.)?(extra-)?index-url|index\.(name|url|default|explicit)|native-tls|allow-insecure-host)$/,
    },
    {
      sources: [join(cargoHome(), 'config.toml'), join(cargoHome(), 'config')],
      target: '.cargo/config.toml',
      format: 'toml',
      keys: /^(source\..+\.(registry|replace-with)|registries\..+\.(index|protocol)|registry\.default|http\.cainfo)$/,
    },
    { sources: [goSettingsFile()], target: '.config/go/env', format: 'ini', keys: REGISTRY_VARIABLES },
  ];
}

export function cargoHome(): string {
  return process.env.CARGO_HOME || join(homedir(), '.cargo');
}

/** What `go env -w` writes. */
export function goSettingsFile(): string {
  return process.env.GOENV || userConfigFolder('go/env');
}

function anyOf(names: string[]): RegExp {
  return new RegExp(`^(${names.join('|')})$`, 'i');
}
