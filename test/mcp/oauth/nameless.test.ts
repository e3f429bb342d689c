// The fixture holds the rows that the built server of version 0.1.0 wrote for seven clients, and what each client held.
import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { listClients } from '../../../src/owner/auth/clients.js';
import { auditEvents } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { oauthServer, pass, stopClockAt } from './support.js';

const { savedAt, preset_client, clients, tables } = JSON.parse(
  readFileSync(new URL('../../fixtures/sign-in-0.1.0.json', import.meta.url), 'utf8'),
);
const DAY = 86_400;
const secret = { client_secret: preset_client.secret };

let server;

beforeAll(async () => {
  server = await oauthServer({ auth: { preset_client } });
});

// The rows arrive under a server that is already running, as they do when a 0.1.0 server shares its home.
beforeEach(() => {
  const { db } = server.bridge;
  db.transaction(() => {
    for (const [table, rows] of Object.entries(tables)) {
      db.run(`DELETE FROM ${table}`);
      const columns = Object.keys(rows[0]);
      const insert = `INSERT INTO ${table} (${columns}) VALUES (${columns.map((name) => `:${name}`)})`;
      for (const row of rows) db.run(insert, row);
    }
  });
  stopClockAt(savedAt);
});

function as({ id, verifier, redirect }) {
  return Object.assign(server.visitor(), { id, verifier, redirect });
}

const refresh = async (client, token = client.refresh, form = {}) => (await as(client).refresh(token, form)).body;
const records = () => server.bridge.db.all('SELECT * FROM auth_records');

it.each([
  ['signedIn', {}],
  ['refreshed', {}],
  ['preset', secret],
])('keeps the client "%s" signed in', async (name, form) => {
  const client = clients[name];
  pass(29 * DAY);
  const first = await refresh(client, client.refresh, form);
  expect(first).toMatchObject({ expires_in: 900, scope: 'hermes:core' });
  const second = await refresh(client, first.refresh_token, form);
  expect(await server.statusFor(second.access_token)).toBe(200);
});

it('ends a refresh token after 30 idle days', async () => {
  pass(30 * DAY + 1);
  expect((await refresh(clients.signedIn)).error).toBe('invalid_grant');
});

it('takes a spent refresh token for a retry within the grace period, and for a replay after it', async () => {
  const { refreshed } = clients;
  expect(await refresh(refreshed, refreshed.spent)).toHaveProperty('access_token');
  pass(121);
  expect((await refresh(refreshed, refreshed.spent)).error).toBe('invalid_grant');
  expect((await refresh(refreshed)).error).toBe('invalid_grant');
});

it.each([
  ['holdsCode', {}],
  ['signedIn', {}],
  ['preset', secret],
])('never takes the code of "%s" for a refresh token', async (name, form) => {
  expect((await refresh(clients[name], clients[name].code, form)).error).toBe('invalid_grant');
});

it('exchanges an unused code with its verifier, and a used one not at all', async () => {
  const { holdsCode, signedIn } = clients;
  expect((await as(holdsCode).exchange(holdsCode.code, { code_verifier: '' })).body.error).toBe('invalid_grant');
  expect((await as(holdsCode).exchange(holdsCode.code)).body).toHaveProperty('access_token');
  expect((await as(signedIn).exchange(signedIn.code)).body.error).toBe('invalid_grant');
});

it('ends a code two minutes after it was issued', async () => {
  pass(120);
  expect((await as(clients.holdsCode).exchange(clients.holdsCode.code)).body.error).toBe('invalid_grant');
});

it('signs out whoever got tokens by passing a code off as a refresh token', async () => {
  const { id } = clients.passedOffCode;
  const listed = () => listClients(server.bridge).map((client) => client.id);
  const signOuts = () =>
    auditEvents(server.home).filter(({ client, action }) => client === id && action === 'sign_out');
  const before = signOuts().length;
  expect(listed()).toContain(id);
  expect((await refresh(clients.passedOffCode)).error).toBe('invalid_grant');
  expect(listed()).toEqual([clients.signedIn.id, clients.refreshed.id, clients.preset.id]);
  expect(signOuts()).toHaveLength(before + 1);
});

it('gives every record a kind and an expiry, and ties it to its grant', async () => {
  expect((await refresh(clients.revoked)).error).toBe('invalid_grant');
  const lifetimes = records()
    .filter(({ kind }) => !['Client', 'AccessToken'].includes(kind))
    .map(({ kind, expires, payload }) => `${kind} ${expires - JSON.parse(payload).iat}`);
  expect(new Set(lifetimes)).toEqual(
    new Set(['AuthorizationCode 120', 'Interaction 600', `RefreshToken ${30 * DAY}`, `Grant ${36_500 * DAY}`]),
  );
  await runCli(['auth', 'revoke', '--all', '--home', server.home]);
  expect(new Set(records().map(({ kind }) => kind))).toEqual(new Set(['Client', 'Interaction']));
});

it('leaves the rows to a 0.1.0 server while a newer command, or a server that cannot start, opens the home', async () => {
  const before = records();
  expect((await runCli(['auth', 'clients', '--home', server.home])).exitCode).toBe(0);
  const second = await runCli(['serve', '--http', '--port', `${server.port}`, '--home', server.home]);
  expect(second.stderr).toContain('another program is listening');
  expect(records()).toEqual(before);
});
