import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:https';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { authChecks } from '../../../src/owner/auth/checks.js';
import { readSignIn } from '../../../src/owner/auth/settings.js';
import { writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { fakeSystemd } from '../../support/fake-systemd.js';
import { httpClient, rpc, startHttp } from '../../support/http.js';
import { describeNeeding } from '../../support/needs.js';
import { ISSUER, REDIRECT } from '../../support/oauth.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { oauthServer, serveBuilt } from './support.js';

const TOKEN = 'a-long-enough-token';

const bridgeWith = (config) => new Bridge(locateHome(writeHome(scratch(), config)));

function secretFile(text, mode = 0o600) {
  const file = join(scratch({ secret: text }), 'secret');
  chmodSync(file, mode);
  return file;
}

describe('bridge auth', () => {
  it('init shows the password once, takes the URL as people paste it, and signs clients out on a move', async () => {
    const home = join(scratch(), 'new');
    const first = await runCli(['auth', 'init', '--issuer', 'https://Bridge.test/mcp', '--home', home]);
    const [password] = /(\w{5}-){3}\w{5}/.exec(first.stdout.split('\n')[2]);
    expect(first.stdout).toContain(`Give your client this URL: ${ISSUER}/mcp`);
    expect(statSync(join(home, 'state/signing-key.pem')).mode & 0o777).toBe(0o600);
    const second = await runCli(['auth', 'init', '--issuer', `${ISSUER}/`, '--json', '--home', home]);
    expect(second.json()).toEqual({ issuer: ISSUER, url: `${ISSUER}/mcp`, password: null });
    const server = await serveBuilt(home);
    expect(await server.statusFor((await server.visitor().signIn(password)).access_token)).toBe(200);
    await runCli(['auth', 'init', '--issuer', 'https://moved.test', '--home', home]);
    expect((await runCli(['auth', 'clients', '--home', home])).stdout).toBe('No client is signed in.');
  });

  it('init refuses plain HTTP off loopback', async () => {
    const { exitCode, stderr } = await runCli(['auth', 'init', '--issuer', 'http://bridge.test']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('must be an https:// address')]);
  });

  it('revoke and reset-password act on a running server at once', async () => {
    const { home, password, visitor, statusFor } = await oauthServer();
    const auth = (...args) => runCli(['auth', ...args, '--home', home]);
    const [first, second, pending] = [visitor(), visitor(), visitor()];
    await first.register({ client_name: 'Two\nlines\x1b[2J' });
    const tokens = [await first.signIn(password), await second.signIn(password)];
    const statuses = () => Promise.all(tokens.map(({ access_token }) => statusFor(access_token)));
    expect(await statuses()).toEqual([200, 200]);
    expect((await auth('clients')).stdout).toContain('Two\\nlines\\u001b[2J  client.test  core, ask');

    await auth('revoke', first.id);
    expect(await statuses()).toEqual([401, 200]);
    expect((await auth('revoke', first.id)).stderr).toContain('No client with that id');

    const code = await pending.obtainCode(password);
    const reset = (await auth('reset-password', '--json')).json();
    expect([reset.revoked, await statuses()]).toEqual([[second.id], [401, 401]]);
    expect((await pending.exchange(code)).body.error).toBe('invalid_grant');
    await expect(second.signIn(password)).rejects.toThrow('not the password');
    const { access_token } = await second.signIn(reset.password);
    expect((await auth('revoke', '--all')).stdout).toBe(`Signed out ${second.id}.`);
    expect(await statusFor(access_token)).toBe(401);
  });
});

describe('bridge serve --http', () => {
  it('does not start without a way to sign in', async () => {
    const { exitCode, stderr } = await runCli(['serve', '--http', '--port', '0']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('bridge auth init')]);
  });

  it('takes a token from the environment, keeps it to its scope, and explains a port in use', async () => {
    const home = writeHome(scratch(), { auth: { token_scope: 'hermes:ask' } });
    const env = { BRIDGE_HTTP_TOKEN: TOKEN };
    const { port, output, close } = await startHttp(home, { env, args: ['--toolsets', 'core,ask'] });
    closeLater(close);
    expect(await httpClient(port, TOKEN).toolNames()).toHaveLength(3);
    expect((await rpc(port, undefined, 'ping')).status).toBe(401);
    expect(output()).not.toContain(TOKEN);
    await expect(startHttp(writeHome(scratch()), { env, port })).rejects.toThrow(
      /another program is listening.*--port/,
    );
  });

  it('reads a token file as Windows saves it', () => {
    const bridge = bridgeWith({ auth: { token_file: secretFile(`\uFEFF${TOKEN}\r\n\r\n`) } });
    expect(readSignIn(bridge, ['core']).bearer.token).toBe(TOKEN);
  });
});

describe('doctor', () => {
  const preset = (more) => ({
    issuer: ISSUER,
    preset_client: { enabled: true, id: 'a', secret: TOKEN, redirect_uris: [REDIRECT], ...more },
  });

  it('says nothing until remote clients are set up', async () => {
    expect(await authChecks(bridgeWith({}))).toEqual([]);
  });

  it.each([
    [{ auth: preset({}) }, 'PASS', 'preset OAuth client at https://bridge.test/mcp; 0 signed in'],
    [{ auth: { token_file: secretFile(TOKEN, 0o644) } }, 'FAIL', 'chmod 600'],
    [{ auth: { token_file: secretFile('short') } }, 'FAIL', '14 to 512'],
    [{ auth: { token_file: 'missing' } }, 'FAIL', 'does not exist'],
    [{ auth: { token: TOKEN, token_scope: 'hermes:aks' } }, 'FAIL', 'auth.token_scope'],
    [{ auth: { public_clients: true } }, 'FAIL', 'auth.issuer'],
    [{ auth: { public_clients: true, issuer: ISSUER } }, 'FAIL', 'reset-password'],
    [{ auth: { issuer: ISSUER } }, 'WARN', 'bridge auth init'],
    [{ auth: { ...preset({}), consent_origin: ISSUER } }, 'FAIL', 'is the public address'],
    [{ auth: preset({ secret: undefined }) }, 'FAIL', 'incomplete'],
    [{ auth: preset({ redirect_uris: ['http://client.test/'] }) }, 'FAIL', 'must be HTTPS'],
    [{ auth: { token: TOKEN }, http: { host: '0.0.0.0' } }, 'WARN', 'can read the tokens'],
    [{ auth: { token: TOKEN }, http: { tls_cert: 'no.pem', tls_key: 'no.key' } }, 'FAIL', 'ENOENT'],
  ])('judges settings (%#)', async (config, status, words) => {
    const checks = await authChecks(bridgeWith(config));
    expect(checks.find(({ detail, fix }) => `${detail} ${fix}`.includes(words))?.status).toBe(status);
  });
});

describeNeeding({ openssl: 'openssl' }, 'with a certificate', () => {
  it('the server speaks HTTPS, and doctor warns before it expires', async () => {
    const folder = scratch();
    const [tls_cert, tls_key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
    const name = ['-subj', '/CN=bridge', '-addext', 'subjectAltName=IP:127.0.0.1'];
    await execa('openssl', [
      'req',
      '-x509',
      '-newkey',
      'ed25519',
      '-nodes',
      '-days',
      '2',
      ...name,
      '-out',
      tls_cert,
      '-keyout',
      tls_key,
    ]);
    const bridge = bridgeWith({ auth: { token: TOKEN }, http: { tls_cert, tls_key } });
    const { port } = await serveBuilt(dirname(bridge.home.configFile));
    const [response] = await once(
      request(`https://127.0.0.1:${port}/healthz`, { ca: readFileSync(tls_cert) }).end(),
      'response',
    );
    expect(response.resume().statusCode).toBe(200);
    expect((await authChecks(bridge)).at(-1)).toMatchObject({
      status: 'WARN',
      detail: expect.stringContaining('valid until'),
    });
  });
});

describe('bridge service, on a fake systemd', () => {
  it('installs only a server that will ask for sign-in, and puts no secret in the unit', async () => {
    const systemd = fakeSystemd(scratch());
    const env = { HOME: scratch(), PATH: `${systemd.bin}:${process.env.PATH}`, BRIDGE_HTTP_TOKEN: TOKEN };
    const install = (config, ...args) =>
      runCli(['service', 'install', '--home', writeHome(env.HOME, config), ...args], { env });
    expect((await install({})).stderr).toContain('or set auth.token_file');
    expect((await install({ auth: { token: TOKEN } }, '--no-auth')).exitCode).toBe(2);
    expect(systemd.calls()).toEqual([]);

    expect((await install({ auth: { token: TOKEN } })).exitCode).toBe(0);
    const units = join(env.HOME, '.config/systemd/user');
    const [unit] = readdirSync(units);
    expect(systemd.calls()).toContain(`--user enable ${unit}`);
    expect(readFileSync(join(units, unit), 'utf8')).toContain('"serve" "--http" "--home"');
    expect(readFileSync(join(units, unit), 'utf8')).not.toContain(TOKEN);
  });
});
