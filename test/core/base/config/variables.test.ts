import { afterEach, describe, expect, it, vi } from 'vitest';
import { loadConfig } from '../../../../src/core/base/config/load.js';
import { locateHome } from '../../../../src/core/base/home.js';
import { writeHome } from '../../../support/bridge.js';
import { scratch } from '../../../support/scratch.js';

function load(variables: Record<string, string>, written = {}) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`HERMES_GPT_${name}`, value);
  return loadConfig(locateHome(writeHome(scratch(), written))).config;
}

afterEach(() => vi.unstubAllEnvs());

describe("hermes-gpt's variables", () => {
  it('outrank the file, but only add to its denials', () => {
    const variables = { OPERATOR_ENABLED: 'On', OPERATOR_LEVEL: 'CRON', OPERATOR_APPLY_MODE: '' };
    const lists = { OPERATOR_ALLOWED_PATHS: '/a, ~/b,', OPERATOR_DENIED_PATHS: '/d' };
    const operator = { level: 'owner', apply_mode: 'direct', allowed_paths: ['/x'], denied_paths: ['/c'] };
    expect(load({ ...variables, ...lists }, { operator }).operator).toMatchObject({
      enabled: true,
      level: 'cron',
      apply_mode: 'direct',
      allowed_paths: ['/a', '~/b'],
      denied_paths: ['/c', '/d'],
    });
  });

  it('fall to the safest value', () => {
    const variables = {
      OPERATOR_LEVEL: 'root',
      OPERATOR_APPLY_MODE: 'yes',
      ENABLE_TERMINAL: 'true',
      ENABLE_WRITE: '1',
    };
    expect(load(variables, { operator: { level: 'owner' } }).operator).toMatchObject({
      level: 'read_only',
      apply_mode: 'dry_run',
      switches: { terminal: false, write: true },
    });
  });

  it('set up the bearer token and the OAuth client', () => {
    const [token, secret, issuer, redirect] = [
      't'.repeat(32),
      's'.repeat(43),
      'https://a.example',
      'https://b.example/cb',
    ];
    const oauth = { OAUTH_ENABLE: '1', OAUTH_ISSUER: issuer, OAUTH_REDIRECT_URI: redirect, OAUTH_SCOPE: 'hermes' };
    expect(
      load({ ...oauth, AUTH_TOKEN: token, OAUTH_CLIENT_ID: 'chat', OAUTH_CLIENT_SECRET: secret }).auth,
    ).toMatchObject({
      token,
      issuer,
      preset_client: { enabled: true, id: 'chat', secret, redirect_uris: [redirect] },
    });
  });

  it('are named when their value cannot be used', () => {
    expect(() => load({ OPERATOR_ALLOWED_PATHS: 'relative' })).toThrow(
      'In the environment, HERMES_GPT_OPERATOR_ALLOWED_PATHS must be an absolute path',
    );
  });
});
