import { decodeJwt, decodeProtectedHeader, UnsecuredJWT } from 'jose';
import { beforeAll, describe, expect, it } from 'vitest';
import { listClients } from '../../../src/owner/auth/clients.js';
import { findItem, MAX_UNAPPROVED } from '../../../src/owner/auth/stored-items.js';
import { httpClient, rpc, send } from '../../support/http.js';
import { freePort } from '../../support/loopback.js';
import { ISSUER, offeredOn, REDIRECT } from '../../support/oauth.js';
import { dialled, oauthServer, pass, publish } from './support.js';

const CHATGPT = 'https://chatgpt.com/oauth/client.json';
const CLAUDE = 'https://claude.ai/oauth/mcp-oauth-client-metadata';
const CLAUDE_CODE = 'https://claude.ai/oauth/claude-code-client-metadata';
const CHATGPT_REDIRECT = 'https://chatgpt.com/connector_platform_oauth_redirect';
const CLAUDE_REDIRECT = 'https://claude.ai/api/mcp/auth_callback';
const CURSOR_REDIRECTS = [
  'cursor://anysphere.cursor-mcp/oauth/callback',
  'https://www.cursor.com/agents/mcp/oauth/callback',
  'http://localhost:8787/callback',
];

// Made up, in the shapes that users of these clients have reported.
const DOCUMENTS = {
  [CHATGPT]: {
    client_name: 'ChatGPT',
    redirect_uris: [CHATGPT_REDIRECT],
    token_endpoint_auth_method: 'private_key_jwt',
    token_endpoint_auth_methods_supported: ['none', 'private_key_jwt'],
    jwks_uri: 'https://client.test/jwks.json',
  },
  [CLAUDE]: { client_name: 'Claude', redirect_uris: [CLAUDE_REDIRECT], token_endpoint_auth_method: 'none' },
  [CLAUDE_CODE]: {
    client_name: 'Claude Code',
    redirect_uris: ['http://localhost/callback', 'http://127.0.0.1/callback'],
  },
  'https://client.test/other-id': { client_id: CHATGPT, redirect_uris: [REDIRECT] },
  'https://client.test/needs-key': { redirect_uris: [REDIRECT], token_endpoint_auth_method: 'private_key_jwt' },
  'https://client.test/cached': { redirect_uris: [REDIRECT] },
};

let server;

beforeAll(async () => {
  const documents = Object.entries(DOCUMENTS).map(([url, document]) => [url, { client_id: url, ...document }]);
  publish({ documents: Object.fromEntries(documents), addresses: { 'private.test': '127.0.0.1' } });
  server = await oauthServer();
});

async function registered(on = server, settings = {}) {
  const visitor = on.visitor(settings);
  await visitor.register();
  return visitor;
}

describe('discovery', () => {
  it('leads from a refused call to the endpoints, whatever the forwarding headers say', async () => {
    const challenge = (await rpc(server.port, undefined, 'ping')).headers['www-authenticate'];
    const resource = await send(server.port, /resource_metadata="(.+?)"/.exec(challenge)[1]);
    expect(resource.body).toEqual({
      resource: `${ISSUER}/mcp`,
      authorization_servers: [ISSUER],
      scopes_supported: ['hermes:core', 'hermes:ask'],
      bearer_methods_supported: ['header'],
    });
    expect((await send(server.port, '/.well-known/oauth-protected-resource')).body).toEqual(resource.body);
    for (const name of ['oauth-authorization-server', 'openid-configuration']) {
      const { body } = await send(server.port, `/.well-known/${name}`, {
        headers: { 'x-forwarded-host': 'other.test' },
      });
      expect(body).toMatchObject({
        issuer: ISSUER,
        authorization_endpoint: `${ISSUER}/oauth/authorize`,
        code_challenge_methods_supported: ['S256'],
        token_endpoint_auth_methods_supported: ['none'],
        client_id_metadata_document_supported: true,
        authorization_response_iss_parameter_supported: true,
      });
    }
  });

  it('issues RS256 tokens for this resource, and publishes only the public key', async () => {
    const tokens = await server.visitor().signIn(server.password);
    const { keys } = (await send(server.port, '/oauth/jwks')).body;
    expect(decodeProtectedHeader(tokens.access_token)).toEqual({ alg: 'RS256', typ: 'at+jwt', kid: keys[0].kid });
    const claims = decodeJwt(tokens.access_token);
    expect(claims).toMatchObject({ iss: ISSUER, aud: `${ISSUER}/mcp`, sub: 'owner', exp: claims.iat + 900 });
    expect(tokens).toMatchObject({ token_type: 'Bearer', expires_in: 900, scope: 'hermes:core hermes:ask' });
    expect(keys[0]).not.toHaveProperty('d');
  });
});

describe('the shapes of real clients', () => {
  const assertion = {
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
    client_assertion: new UnsecuredJWT({ sub: CHATGPT }).encode(),
  };
  const perConnector = 'https://chatgpt.com/connector/oauth/abc123';
  const cursor = { client_name: 'Cursor', application_type: 'web', redirect_uris: CURSOR_REDIRECTS };

  it.each([
    ['ChatGPT by document', { id: CHATGPT, redirect_uri: CHATGPT_REDIRECT, ui_locales: 'en-US' }],
    ['ChatGPT with an assertion', { id: CHATGPT, redirect_uri: CHATGPT_REDIRECT, form: assertion }],
    [
      'ChatGPT by registration',
      {
        metadata: { redirect_uris: [perConnector] },
        redirect_uri: perConnector,
        scope: 'openid offline_access',
        nonce: 'n',
      },
    ],
    [
      'Claude by document',
      { id: CLAUDE, redirect_uri: CLAUDE_REDIRECT, scope: 'hermes:core hermes:ask offline_access', prompt: 'consent' },
    ],
    [
      'Claude by registration',
      {
        metadata: {
          redirect_uris: [CLAUDE_REDIRECT],
          token_endpoint_auth_method: 'client_secret_post',
          scope: 'claudeai',
        },
        redirect_uri: CLAUDE_REDIRECT,
        scope: 'claudeai',
      },
    ],
    ['Claude Code on a random port', { id: CLAUDE_CODE, redirect_uri: 'http://localhost:53817/callback' }],
    ...CURSOR_REDIRECTS.map((uri) => [`Cursor at ${uri}`, { metadata: cursor, redirect_uri: uri, resource: null }]),
  ])('%s signs in, calls and refreshes', async (_name, { id, metadata, form, ...params }) => {
    const visitor = server.visitor();
    if (id) visitor.id = id;
    else expect((await visitor.register(metadata)).body.token_endpoint_auth_method).toBe('none');
    const answered = await visitor.answer(await visitor.authorize(params), server.password);
    expect(answered.status).toBe(303);
    expect(answered.sentTo.href.split('?')[0]).toBe(params.redirect_uri);
    expect(answered.params).toMatchObject({ iss: ISSUER, state: 'the state' });
    const { body: first } = await visitor.exchange(answered.params.code, form);
    expect(await httpClient(server.port, first.access_token).toolNames()).toContain('ask_hermes');
    const { body: second } = await visitor.refresh(first.refresh_token, { ...form, scope: params.scope ?? '' });
    expect(await server.statusFor(second.access_token)).toBe(200);
  });

  it('serves a client that names itself only in its assertion', async () => {
    const visitor = Object.assign(server.visitor(), { id: CHATGPT });
    const { refresh_token } = await visitor.signIn(server.password, { params: { redirect_uri: CHATGPT_REDIRECT } });
    const form = { grant_type: 'refresh_token', refresh_token, ...assertion };
    expect((await visitor.send('/oauth/token', { form })).status).toBe(200);
  });
});

describe('client documents', () => {
  it.each([
    ['https://client.test/other-id', 'repeats its client_id'],
    ['https://client.test/needs-key', 'method none'],
    ...['https://client.test/', 'https://client.test:8443/a', 'https://client.test/a?b', 'https://u@client.test/a'].map(
      (id) => [id, 'needs a path'],
    ),
  ])('refuses %s', async (client_id, reason) => {
    const page = await server.visitor().authorize({ client_id });
    expect([page.status, page.sentTo]).toEqual([400, undefined]);
    expect(page.text).toContain(reason);
  });

  it('does not dial a name that leads to a private address', async () => {
    const page = await server.visitor().authorize({ client_id: 'https://private.test/client' });
    expect(page.text).toContain('its host is not a public name');
    expect(dialled()).not.toContain('private.test');
  });

  it('fetches one again only after an hour', async () => {
    const before = dialled().length;
    for (const _ of [1, 2])
      expect((await server.visitor().authorize({ client_id: 'https://client.test/cached' })).status).toBe(200);
    expect(dialled().length - before).toBe(1);
    pass(3601);
    await server.visitor().authorize({ client_id: 'https://client.test/cached' });
    expect(dialled().length - before).toBe(2);
  });
});

describe('registration', () => {
  it('keeps eight usable redirects and 80 characters of the name', async () => {
    const usable = Array.from({ length: 9 }, (_, index) => `${REDIRECT}${index}`);
    const { status, body } = await server
      .visitor()
      .register({ client_name: 'n'.repeat(81), redirect_uris: ['http://client.test/', ...usable] });
    expect(status).toBe(201);
    expect(body.redirect_uris).toEqual(usable.slice(0, 8));
    expect(body.client_name).toHaveLength(80);
  });

  it.each([
    [{ redirect_uris: ['http://client.test/'] }, 400, 'invalid_redirect_uri'],
    [{ redirect_uris: REDIRECT }, 400, 'invalid_redirect_uri'],
    [{ client_secret: 'mine' }, 400, 'invalid_client_metadata'],
    [{ client_name: 'n'.repeat(16_384) }, 413, 'too_large'],
  ])('refuses bad metadata (%#)', async (metadata, status, error) => {
    expect(await server.visitor().register(metadata)).toMatchObject({ status, body: { error } });
  });

  it("slows one address's flood, and nobody else", async () => {
    const stranger = server.visitor();
    for (let sent = 0; sent < 120; sent++) expect((await stranger.register({ redirect_uris: [] })).status).toBe(400);
    expect(await stranger.register()).toMatchObject({ status: 429, body: { error: 'slow_down' } });
    expect((await server.visitor().register()).status).toBe(201);
  });

  it('counts the addresses of one IPv6 network as one', async () => {
    const from = async (source) =>
      (await Object.assign(server.visitor(), { source }).register({ redirect_uris: [] })).status;
    for (let host = 1; host <= 120; host++) expect(await from(`2001:db8:0:7::${host}`)).toBe(400);
    expect(await from('2001:DB8::7:1:2:3:4')).toBe(429);
    for (const other of ['2001:db8:0:8::1', '::ffff:192.0.2.1', 'fe80::1%a:b:c:d:e:f:g:h'])
      expect(await from(other)).toBe(400);
  });

  it('forgets the oldest unapproved clients, never an approved one', async () => {
    const own = await oauthServer();
    const [approved, unapproved] = [await registered(own), await registered(own)];
    await approved.signIn(own.password);
    own.bridge.db.run(
      `WITH RECURSIVE flood (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM flood WHERE n < ?)
       INSERT INTO auth_records (kind, hash, payload, expires) SELECT 'Client', n, '{}', 4e9 FROM flood`,
      MAX_UNAPPROVED - 1,
    );
    const known = ({ id }) => Boolean(findItem(own.bridge, 'Client', id));
    expect(known(unapproved)).toBe(true);
    expect([approved, unapproved, await registered(own)].map(known)).toEqual([true, false, true]);
  });
});

describe('the authorization request', () => {
  it('binds the token to this server when a client names no resource and sends no state', async () => {
    const options = { params: { resource: null, state: null }, form: { resource: '' } };
    const { access_token } = await server.visitor().signIn(server.password, options);
    expect(decodeJwt(access_token).aud).toBe(`${ISSUER}/mcp`);
  });

  it.each([
    ['no PKCE', { code_challenge: null, code_challenge_method: null }, 'invalid_request'],
    ['plain PKCE', { code_challenge_method: 'plain' }, 'invalid_request'],
    ['the implicit flow', { response_type: 'token' }, 'unsupported_response_type'],
    ['another resource', { resource: 'https://other.test/mcp' }, 'invalid_target'],
    ['a toolset that is not served', { scope: 'hermes:operator' }, 'invalid_scope'],
  ])('redirects with an error and iss for %s', async (_name, params, error) => {
    const { sentTo } = await (await registered()).authorize(params);
    const answer = Object.fromEntries(new URLSearchParams(sentTo.search || sentTo.hash.slice(1)));
    expect(answer).toMatchObject({ error, iss: ISSUER, state: 'the state' });
  });

  it.each([
    ['a foreign redirect', { redirect_uri: 'https://other.test/callback' }],
    ['a foreign redirect and another fault', { redirect_uri: 'https://other.test/callback', response_type: 'x' }],
    ['an unknown client', { client_id: 'hbc_unknown' }],
  ])('redirects nowhere for %s', async (_name, params) => {
    const page = await (await registered()).authorize(params);
    expect([page.status, page.sentTo]).toEqual([400, undefined]);
    expect(page.text).toContain('This sign-in cannot go on');
  });
});

describe('consent', () => {
  it('offers what was asked for, and grants only what stays ticked', async () => {
    const visitor = await registered();
    expect(offeredOn(await visitor.authorize({ scope: 'hermes:ask' }))).toEqual(['ask']);
    const widened = await visitor.signIn(server.password, {
      params: { scope: 'hermes:ask' },
      toolsets: ['core', 'ask'],
    });
    const narrowed = await visitor.signIn(server.password, { params: { scope: 'hermes' }, toolsets: ['ask'] });
    const { body: refreshed } = await visitor.refresh(narrowed.refresh_token, { scope: 'hermes hermes:core' });
    for (const { scope, access_token } of [widened, narrowed, refreshed]) {
      expect(scope).toBe('hermes:ask');
      expect(await httpClient(server.port, access_token).toolNames()).toEqual([
        'ask_hermes',
        'get_job',
        'bridge_status',
      ]);
    }
    expect(listClients(server.bridge).filter(({ id }) => id === visitor.id)).toMatchObject([
      { name: 'Test client', redirect_host: 'client.test', toolsets: ['ask'] },
    ]);
  });

  it('leaves a client that connects again with no more than the new toolsets', async () => {
    const visitor = await registered();
    const listed = () => listClients(server.bridge).find(({ id }) => id === visitor.id).toolsets;
    const { access_token } = await visitor.signIn(server.password);
    const tools = () => httpClient(server.port, access_token).toolNames();
    expect(await tools()).toContain('codex_submit_task');
    const code = await visitor.obtainCode(server.password, { toolsets: ['ask'] });
    expect(listed()).toEqual(['core', 'ask']);
    await visitor.exchange(code);
    expect(listed()).toEqual(['ask']);
    expect(await tools()).not.toContain('codex_submit_task');
    await visitor.signIn(server.password, { toolsets: ['core'] });
    expect([listed(), await server.statusFor(access_token)]).toEqual([['core'], 401]);
  });

  it('gives a repeated Allow a code for the same grant, until the client has a token', async () => {
    const visitor = await registered();
    const page = await visitor.authorize();
    await visitor.answer(page, server.password, { toolsets: ['ask'] });
    const resumption = page.url.replace('consent', 'authorize');
    const cookies = new Map(visitor.cookies);
    expect((await server.visitor().answer(page, server.password)).status).toBe(400);
    expect((await server.visitor().open(resumption)).sentTo).toBeUndefined();
    const again = await visitor.answer(page, '', { toolsets: ['core', 'ask'] });
    expect((await visitor.exchange(again.params.code)).body.scope).toBe('hermes:ask');

    visitor.cookies = cookies.set('_interaction_resume', page.url.split('/').at(-1));
    const later = [
      visitor.answer(page, server.password),
      visitor.answer(page, '', { decision: 'deny' }),
      visitor.open(resumption),
    ];
    for (const { text } of await Promise.all(later)) expect(text).toContain('is connected');
    expect(server.bridge.db.count('SELECT count(*) FROM auth_grants WHERE client = ?', visitor.id)).toBe(1);
  });

  it('gives no code to another browser that knows the address of an allowed request', async () => {
    const [visitor, other] = [await registered(), await registered()];
    const page = await visitor.authorize();
    await visitor.answer(page, server.password);
    const uid = page.url.split('/').at(-1);
    // It has the signatures of a request of its own.
    await other.authorize();
    for (const name of ['_interaction', '_interaction_resume']) other.cookies.set(name, uid);
    const replies = [
      await other.open(page.url.replace('consent', 'authorize')),
      await other.answer(page, ''),
      await other.open(page.url),
    ];
    expect(replies.map(({ status, sentTo }) => [status, sentTo])).toEqual(Array(3).fill([400, undefined]));
  });

  it("does not resume a finished request under another one's address", async () => {
    const visitor = await registered();
    const page = await visitor.authorize();
    const first = new Map(visitor.cookies);
    await visitor.exchange((await visitor.answer(page, server.password)).params.code);
    const next = await visitor.authorize();
    visitor.cookies = first;
    expect((await visitor.open(next.url.replace('consent', 'authorize'))).sentTo).toBeUndefined();
  });

  it('lets Deny take back an Allow that the client has not used, and never the reverse', async () => {
    const visitor = await registered();
    const page = await visitor.authorize();
    const { code } = (await visitor.answer(page, server.password)).params;
    for (const _ of [1, 2])
      expect((await visitor.answer(page, '', { decision: 'deny' })).params.error).toBe('access_denied');
    expect((await visitor.exchange(code)).body.error).toBe('invalid_grant');
    expect((await visitor.answer(page, server.password)).text).toContain('was denied');
  });

  it('asks for the password again in a browser that has given it before', async () => {
    const visitor = server.visitor();
    await visitor.signIn(server.password);
    expect((await visitor.authorize({ prompt: 'none' })).text).toContain('Owner password');
  });

  it('lets a browser that has allowed one client connect another at once', async () => {
    const browser = server.visitor();
    const first = await browser.signIn(server.password);
    await browser.register();
    const second = await browser.signIn(server.password);
    for (const { access_token } of [first, second]) expect(await server.statusFor(access_token)).toBe(200);
  });

  it('forgets a request after ten minutes, and an unapproved client after a week', async () => {
    const visitor = await registered();
    const page = await visitor.authorize();
    pass(601);
    expect((await visitor.answer(page, server.password)).text).toContain('The request has expired');
    pass(7 * 86_400);
    expect((await visitor.authorize()).text).toContain('invalid_client');
  });

  it('passes on a denial, with iss', async () => {
    const visitor = await registered();
    const { params } = await visitor.answer(await visitor.authorize(), '', { decision: 'deny' });
    expect(params).toMatchObject({ error: 'access_denied', iss: ISSUER });
  });

  it('gives no code for skipping the page, another browser, another origin or no toolset', async () => {
    const visitor = await registered();
    const page = await visitor.authorize();
    expect((await server.visitor().answer(page, server.password)).status).toBe(400);
    expect((await visitor.answer(page, server.password, { headers: { origin: 'https://other.test' } })).status).toBe(
      403,
    );
    expect((await visitor.answer(page, server.password, { toolsets: [] })).text).toContain('Choose at least one');
    expect((await visitor.open(page.url.replace('consent', 'authorize'))).text).toContain('Owner password');
  });

  it('stops a guesser after five tries, and lets the owner in from the same address meanwhile', async () => {
    const guesser = await registered();
    const owner = Object.assign(server.visitor(), { source: guesser.source });
    for (let requests = 0; requests < 4; requests++) {
      const page = await guesser.authorize();
      for (let tries = 0; tries < 5; tries++) expect((await guesser.answer(page, 'guess')).status).toBe(401);
      expect((await guesser.answer(page, server.password)).status).toBe(429);
    }
    const typed = ` ${server.password.toUpperCase().replaceAll('-', ' ')}`;
    expect(await server.statusFor((await owner.signIn(typed)).access_token)).toBe(200);
  });

  it('moves to a private listener, and off the public one', async () => {
    const [pages, consent_port] = ['https://private.test:8443', await freePort()];
    const own = await oauthServer({ auth: { consent_origin: pages, consent_port } });
    const { body } = await send(own.port, '/.well-known/oauth-authorization-server');
    expect(body).toMatchObject({
      authorization_endpoint: `${pages}/oauth/authorize`,
      token_endpoint: `${ISSUER}/oauth/token`,
    });
    const visitor = own.visitor({ pages, ports: { [pages]: consent_port } });
    expect(await own.statusFor((await visitor.signIn(own.password)).access_token)).toBe(200);
    const page = await visitor.authorize();
    expect((await visitor.send(new URL(page.url).pathname)).status).toBe(404);
    expect((await (await registered(own)).authorize()).status).toBe(404);
    expect((await rpc(consent_port, undefined, 'ping')).status).toBe(404);
  });
});

describe('the preset client', () => {
  const secret = 'a-long-enough-secret';
  const preset_client = { enabled: true, id: 'chatgpt', secret, redirect_uris: [REDIRECT], scope: 'hermes:ask' };

  it('needs its secret, but no consent page and no PKCE', async () => {
    const own = await oauthServer({ auth: { public_clients: false, preset_client } });
    const visitor = Object.assign(own.visitor(), { id: 'chatgpt' });
    const obtain = async () => {
      const asked = { code_challenge: null, code_challenge_method: null, scope: 'hermes openid offline_access' };
      const { code } = (await visitor.authorize(asked)).params;
      return { grant_type: 'authorization_code', code, redirect_uri: REDIRECT, client_id: 'chatgpt' };
    };
    const token = (form, headers = {}) => visitor.send('/oauth/token', { form, headers });
    const form = await obtain();
    expect((await token(form)).body.error).toBe('invalid_client');
    expect((await token({ ...form, client_secret: 'wrong' })).body.error).toBe('invalid_client');
    expect(listClients(own.bridge)).toEqual([]);

    const posted = await token({ ...form, client_secret: secret });
    const basic = await token(await obtain(), { authorization: `Basic ${btoa(`chatgpt:${secret}`)}` });
    for (const { body } of [posted, basic])
      expect(await httpClient(own.port, body.access_token).toolNames()).toHaveLength(3);
    const unbound = await visitor.authorize({ state: null, code_challenge: null, code_challenge_method: null });
    expect(unbound.params).toMatchObject({ error: 'invalid_request', iss: ISSUER });
    expect((await visitor.authorize({ state: null })).params).toHaveProperty('code');
    expect((await visitor.authorize({ redirect_uri: 'https://other.test/' })).status).toBe(400);
    expect((await own.visitor().register()).status).toBe(404);
  });
});
