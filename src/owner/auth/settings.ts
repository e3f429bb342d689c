// Which ways to sign in are switched on, with their secrets read and everything checked before a port opens.
import { statSync } from 'node:fs';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { configuredPath } from '../../core/base/config/load.js';
import type { Config, ToolsetName } from '../../core/base/config/schema.js';
import { SECRET, SECRET_RULE } from '../../core/base/config/sections/auth.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { shellQuote } from '../../core/base/text/terminal.js';
import { ownerPasswordStamp } from './password.js';
import { isUsableRedirect, REDIRECT_RULE } from './redirects.js';
import { scopeOf, toolsetsIn } from './scopes.js';

export type PresetClient = { id: string; secret: string; redirects: string[]; toolsets: ToolsetName[] };

export type OAuthSettings = Config['auth'] & {
  issuer: string;
  /** The MCP endpoint, and so the audience of every token. */
  resource: string;
  toolsets: ToolsetName[];
  preset?: PresetClient;
};

export type SignIn = { bearer?: { token: string; toolsets: ToolsetName[] }; oauth?: OAuthSettings };

/** `toolsets` are those that the server offers. */
export function readSignIn(bridge: Bridge, toolsets: ToolsetName[], variable = process.env.BRIDGE_HTTP_TOKEN): SignIn {
  const { auth } = bridge.config;
  const token = variable
    ? checkSecret(variable.trim(), 'BRIDGE_HTTP_TOKEN')
    : (auth.token ?? readSecretFile(bridge, auth.token_file));
  return {
    bearer: token ? { token, toolsets: grantedBy('auth.token_scope', auth.token_scope, toolsets) } : undefined,
    oauth: auth.public_clients || auth.preset_client.enabled ? readOAuth(bridge, toolsets) : undefined,
  };
}

export function requireSignIn(signIn: SignIn, tokenSources = 'BRIDGE_HTTP_TOKEN or auth.token_file'): SignIn {
  if (signIn.bearer || signIn.oauth) return signIn;
  throw new BridgeError(
    'not_configured',
    'HTTP needs a way to sign in, and none is set up.',
    `Run \`bridge auth init --issuer URL\` for OAuth, or set ${tokenSources}.`,
  );
}

export function describeSignIn({ bearer, oauth }: SignIn): string[] {
  const ways = [bearer && 'static token', oauth?.preset && 'preset OAuth client', oauth?.public_clients && 'OAuth'];
  return ways.filter((way) => typeof way === 'string');
}

function readOAuth(bridge: Bridge, toolsets: ToolsetName[]): OAuthSettings {
  const { auth } = bridge.config;
  if (!auth.issuer) throw invalid('OAuth is switched on, but auth.issuer is not set.', 'Set it to the public address.');
  if (auth.public_clients && !ownerPasswordStamp(bridge)) {
    throw invalid('auth.public_clients is on, but there is no owner password.', 'Run `bridge auth reset-password`.');
  }
  if (auth.consent_origin === auth.issuer) {
    throw invalid('auth.consent_origin is the public address.', 'Set it to a private one, or remove it.');
  }
  const preset = auth.preset_client.enabled ? readPreset(bridge, toolsets) : undefined;
  return { ...auth, issuer: auth.issuer, resource: `${auth.issuer}/mcp`, toolsets, preset };
}

function readPreset(bridge: Bridge, toolsets: ToolsetName[]): PresetClient {
  const { preset_client, private_schemes } = bridge.config.auth;
  const { id, redirect_uris: redirects, scope } = preset_client;
  const secret = preset_client.secret ?? readSecretFile(bridge, preset_client.secret_file);
  if (!id || !secret || redirects.length === 0) {
    throw invalid('auth.preset_client is switched on, but incomplete.', 'Set its id, secret_file and redirect_uris.');
  }
  const unusable = redirects.find((uri) => !isUsableRedirect(uri, private_schemes));
  if (unusable) throw invalid(`auth.preset_client.redirect_uris holds ${unusable}.`, REDIRECT_RULE);
  return { id, secret, redirects, toolsets: grantedBy('auth.preset_client.scope', scope, toolsets) };
}

function grantedBy(key: string, scope: string, offered: ToolsetName[]): ToolsetName[] {
  const toolsets = toolsetsIn(scope, offered);
  if (toolsets.length > 0) return toolsets;
  throw invalid(`${key} names no toolset that is served.`, `Use hermes, or any of: ${offered.map(scopeOf).join(' ')}.`);
}

function readSecretFile({ home }: Bridge, written: string | undefined): string | undefined {
  if (written === undefined) return undefined;
  const file = configuredPath(home, written);
  const text = readSettingsFile(file);
  if (text === undefined) throw invalid(`The secret file ${file} does not exist.`, 'Create it, or correct its path.');
  if (statSync(file).mode & 0o077) {
    throw invalid(`The secret file ${file} is open to other users.`, `Run \`chmod 600 ${shellQuote(file)}\`.`);
  }
  return checkSecret(text.trim(), file);
}

function checkSecret(secret: string, source: string): string {
  if (SECRET.test(secret)) return secret;
  throw invalid(`${source} must hold one line of ${SECRET_RULE}.`, 'Make one with `openssl rand -hex 32`.');
}

function invalid(message: string, action: string): BridgeError {
  return new BridgeError('config_invalid', message, action);
}
