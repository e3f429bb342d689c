import { createPublicKey } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeJwt, decodeProtectedHeader, SignJWT, UnsecuredJWT } from 'jose';
import { beforeAll, describe, expect, it } from 'vitest';
import { ItemAdapter } from '../../../src/mcp/oauth/adapter.js';
import { listClients } from '../../../src/owner/auth/clients.js';
import { readSignIn } from '../../../src/owner/auth/settings.js';
import { loadSigningKey } from '../../../src/owner/auth/signing-key.js';
import { auditEvents } from '../../support/bridge.js';
import { httpClient, rpc } from '../../support/http.js';
import { oauthServer, pass, serveBuilt } from './support.js';

let server;

beforeAll(async () => {
  server = await oauthServer();
});

async function signedIn(on = server) {
  const visitor = on.visitor();
  return { visitor, ...(await visitor.signIn(on.password)) };
}

describe('a call is refused with', () => {
  const key = () => loadSigningKey(server.bridge);
  const publicPem = () => Buffer.from(createPublicKey(key()).export({ type: 'spki', format: 'pem' }));
  const resign = (token, claims, header = {}, secret = key()) =>
    new SignJWT({ ...decodeJwt(token), ...claims })
      .setProtectedHeader({ ...decodeProtectedHeader(token), ...header })
      .sign(secret);

  it.each([
    ['no token', () => undefined],
    ['a made-up token', () => 'nonsense'],
    ['a refresh token', ({ refresh_token }) => refresh_token],
    ['an expired token', ({ access_token }) => pass(901) ?? access_token],
    ['another audience', ({ access_token }) => resign(access_token, { aud: 'https://other.test/mcp' })],
    ['alg none', ({ access_token }) => new UnsecuredJWT(decodeJwt(access_token)).encode()],
    ['HS256 under the public key', ({ access_token }) => resign(access_token, {}, { alg: 'HS256' }, publicPem())],
    ['a token minted with the real key and a real jti', ({ access_token }) => resign(access_token, { exp: 4e9 })],
  ])('%s', async (_name, spoil) => {
    const tokens = await signedIn();
    expect(await server.statusFor(tokens.access_token)).toBe(200);
    const { status, headers } = await rpc(server.port, await spoil(tokens), 'tools/list');
    expect(status).toBe(401);
    expect(headers['www-authenticate']).toMatch(/^Bearer error="invalid_token".*resource_metadata=/);
  });
});

describe('after the settings change', () => {
  async function restartedWith(change) {
    const own = await oauthServer();
    const tokens = await signedIn(own);
    const config = JSON.parse(readFileSync(own.bridge.home.configFile, 'utf8'));
    change(config);
    writeFileSync(own.bridge.home.configFile, JSON.stringify(config));
    return { ...tokens, ...(await serveBuilt(own.home)) };
  }

  it.each([
    ['issued for the old address', { issuer: 'https://moved.test' }],
    ['of a public client, once those are off', { public_clients: false, token: 'a-long-enough-token' }],
  ])('a token %s is refused', async (_name, auth) => {
    const { access_token, statusFor } = await restartedWith((config) => Object.assign(config.auth, auth));
    expect(await statusFor(access_token)).toBe(401);
  });

  it('a token loses a toolset that is off, and gains none that is new', async () => {
    const { access_token, port } = await restartedWith((config) =>
      Object.assign(config, { toolsets: ['ask', 'operator'] }),
    );
    expect(await httpClient(port, access_token).toolNames()).toEqual(['ask_hermes', 'get_job', 'bridge_status']);
  });
});

describe('a code', () => {
  it.each([
    ['a wrong verifier', async () => ({ code_verifier: 'v'.repeat(43) }), 'invalid_grant'],
    ['no verifier', async () => ({ code_verifier: '' }), 'invalid_grant'],
    ['another redirect', async () => ({ redirect_uri: 'https://other.test/' }), 'invalid_grant'],
    ['another resource', async () => ({ resource: 'https://other.test/mcp' }), 'invalid_target'],
    [
      'another client',
      async () => ({ client_id: (await server.visitor().register()).body.client_id }),
      'invalid_grant',
    ],
    ['a client secret', async () => ({ client_secret: 'mine' }), 'invalid_client'],
    ['a delay of two minutes', async () => pass(121), 'invalid_grant'],
  ])('is refused with %s', async (_name, spoil, error) => {
    const visitor = server.visitor();
    const code = await visitor.obtainCode(server.password);
    expect((await visitor.exchange(code, await spoil())).body.error).toBe(error);
  });

  it('is no refresh token, and a refresh token is no code', async () => {
    const visitor = server.visitor();
    const code = await visitor.obtainCode(server.password);
    expect((await visitor.refresh(code)).body.error).toBe('invalid_grant');
    const { refresh_token } = (await visitor.exchange(code)).body;
    expect((await visitor.exchange(refresh_token)).body.error).toBe('invalid_grant');
    expect((await visitor.refresh(refresh_token)).body.expires_in).toBe(900);
  });

  it('goes to only one of two servers that both found it unused', async () => {
    const code = await server.visitor().obtainCode(server.password);
    const codes = new ItemAdapter(server.bridge, readSignIn(server.bridge, ['core']).oauth, 'AuthorizationCode');
    await codes.consume(code);
    await expect(codes.consume(code)).rejects.toThrow('invalid_grant');
  });

  it('works once, and a second use revokes what the first got', async () => {
    const visitor = server.visitor();
    const code = await visitor.obtainCode(server.password);
    const { body } = await visitor.exchange(code);
    expect(await server.statusFor(body.access_token)).toBe(200);
    expect((await visitor.exchange(code)).body.error).toBe('invalid_grant');
    expect(await server.statusFor(body.access_token)).toBe(401);
  });
});

describe('refreshing', () => {
  it('keeps a client signed in through five refreshes at once', async () => {
    const { visitor, refresh_token } = await signedIn();
    const replies = await Promise.all(Array.from({ length: 5 }, () => visitor.refresh(refresh_token)));
    pass(300);
    for (const { body } of replies) {
      expect(body.refresh_token).not.toBe(refresh_token);
      expect(await server.statusFor(body.access_token)).toBe(200);
      expect((await visitor.refresh(body.refresh_token)).status).toBe(200);
    }
  });

  it('signs a client out on a replay after the grace period, which a replay does not stretch', async () => {
    const { visitor, refresh_token } = await signedIn();
    const { body: next } = await visitor.refresh(refresh_token);
    pass(70);
    expect((await visitor.refresh(refresh_token)).status).toBe(200);
    pass(70);
    expect((await visitor.refresh(refresh_token)).body.error).toBe('invalid_grant');
    expect(await server.statusFor(next.access_token)).toBe(401);
    expect((await visitor.refresh(next.refresh_token)).body.error).toBe('invalid_grant');
    const actions = auditEvents(server.home).filter(({ client }) => client === visitor.id);
    expect(actions.map(({ action }) => action)).toEqual(['sign_in', 'sign_out']);
  });

  it('goes on for as long as the client is used, and ends after 30 idle days', async () => {
    const own = await oauthServer();
    let { visitor, refresh_token } = await signedIn(own);
    for (const _ of [1, 2]) {
      pass(29 * 86_400);
      ({ refresh_token } = (await visitor.refresh(refresh_token)).body);
      expect(listClients(own.bridge)).toHaveLength(1);
    }
    pass(31 * 86_400);
    expect((await visitor.refresh(refresh_token)).body.error).toBe('invalid_grant');
    expect(listClients(own.bridge)).toEqual([]);
    expect(await own.statusFor((await visitor.signIn(own.password)).access_token)).toBe(200);
  });
});

describe('a client that revokes', () => {
  const revoke = (visitor, token) => visitor.send('/oauth/revoke', { form: { client_id: visitor.id, token } });

  it('ends one access token, or the family of a refresh token', async () => {
    const { visitor, access_token, refresh_token } = await signedIn();
    expect((await revoke(visitor, access_token)).status).toBe(200);
    expect(await server.statusFor(access_token)).toBe(401);
    const { body: next } = await visitor.refresh(refresh_token);
    expect((await revoke(visitor, next.refresh_token)).status).toBe(200);
    expect(await server.statusFor(next.access_token)).toBe(401);
  });

  it("gets 200 for an unknown token or another's, and ends neither", async () => {
    const [first, second] = [await signedIn(), await signedIn()];
    for (const token of ['unknown', second.refresh_token])
      expect((await revoke(first.visitor, token)).status).toBe(200);
    expect(await server.statusFor(second.access_token)).toBe(200);
  });
});

it('keeps no password, code or token in the home', async () => {
  const visitor = server.visitor();
  const code = await visitor.obtainCode(server.password);
  const { access_token, refresh_token } = (await visitor.exchange(code)).body;
  const state = join(server.home, 'state');
  const stored = readdirSync(state)
    .map((name) => readFileSync(join(state, name), 'latin1'))
    .join();
  expect(stored).toContain(visitor.id);
  for (const secret of [server.password, code, access_token, refresh_token])
    expect(stored.includes(secret)).toBe(false);
});
