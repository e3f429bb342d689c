// Setting up the page and notices. systemd and Tailscale are fakes, and nothing is posted.
import { request } from 'node:http';
import { execa } from 'execa';
import { renderUnicodeCompact } from 'uqr';
import { expect, it, onTestFinished } from 'vitest';
import { pageChecks } from '../../../src/owner/doctor/page.js';
import { freePort, listen } from '../../support/loopback.js';
import { newOwner } from './owner.js';

const UNIT = 'hermes-bridge-ui.service';
const UNIT_FILE = `.config/systemd/user/${UNIT}`;
const INSTALL = ['install', '--no-link'];

async function ownerWithPort(options = {}) {
  const port = await freePort();
  const off = { enabled: false };
  return { port, ...newOwner({ ...options, config: { toolsets: ['core'], hermes: off, codex: off, ui: { port } } }) };
}

async function answer(terminal, answers) {
  for (const [question, keys] of [['A folder that clients may use', '\r'], ...answers]) {
    await terminal.waitFor(question);
    terminal.type(keys);
  }
}

/** Does what systemd would: runs the unit's own command line. */
function runUnit(owner) {
  const [, line] = owner.read(UNIT_FILE).match(/^ExecStart=":(.*)$/m);
  const [program, ...args] = JSON.parse(`["${line.replaceAll('" "', '","')}]`);
  const page = execa(program, args, { env: owner.env, extendEnv: false, reject: false });
  onTestFinished(() => page.kill() && page);
}

const qrCode = (text) => renderUnicodeCompact(text, { border: 2 }).replace(/^/gm, '  ');

it('ends with a page that runs as a service, opens through the proxy, and takes the password shown', async () => {
  const owner = await ownerWithPort();
  let target = owner.port;
  const proxy = await listen((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, 'x-forwarded-for': '127.0.0.1' };
    const passed = request({ host: '127.0.0.1', port: target, method, path, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(passed.on('error', () => outgoing.writeHead(502).end()));
  });
  onTestFinished(proxy.close);
  const topic = `${proxy.url}/my-own-topic`;

  const terminal = owner.terminal(INSTALL);
  await answer(terminal, [
    ['It runs as a service', '\r'],
    ['address of your proxy', `${proxy.url}/x\r`],
    ['with no path', '\x7f\r'],
    ['May you approve', '\r'],
    ['through the ntfy app', 'y'],
    ['Where should notices go', '\x1b[B\r'],
    ['Its address', '\r'],
    [/address with a topic[\s\S]*Its address/, `${topic}\r`],
  ]);
  await terminal.waitFor(`Installed and started ${UNIT}`);
  runUnit(owner);
  expect(await terminal.exited).toBe(0);
  const said = terminal.output();
  expect(said).toMatch(/PASS +Page .*\nPASS +Page by proxy/);
  // This proxy is on loopback, which no phone can open.
  expect(said).toContain(`Open ${proxy.url} on this machine`);
  expect(said).not.toContain(qrCode(proxy.url));
  expect(said).not.toMatch(/my-own-topic|Point your proxy/);
  expect(owner.config()).toMatchObject({ ui: { origin: proxy.url, allow_approvals: true }, notify: { url: topic } });

  const body = new URLSearchParams({ password: said.match(/\w{5}(-\w{5}){3}(?=\s*$)/)[0] });
  const signIn = { method: 'POST', body, headers: { origin: proxy.url }, redirect: 'manual' };
  expect((await fetch(`${proxy.url}/sign-in`, signIn)).status).toBe(303);

  const again = owner.terminal(INSTALL);
  await answer(again, []);
  await again.exited;
  expect(again.output()).toContain('Nothing was changed');

  target = await freePort();
  expect((await pageChecks(owner.enter()))[1]).toMatchObject({
    status: 'WARN',
    detail: expect.stringContaining('HTTP 502'),
    fix: `Point your proxy at http://127.0.0.1:${owner.port}.`,
  });
  await owner.run(['uninstall', '--yes']);
  expect([owner.read(UNIT_FILE), owner.systemd.calls()]).toEqual([
    undefined,
    expect.arrayContaining([`--user disable --now ${UNIT}`]),
  ]);
});

it("offers Tailscale's address and a new topic, and says what is left to do where there is no systemd", async () => {
  const owner = await ownerWithPort({ systemd: { running: false } });
  owner.script('tailscale', `[ "$1" = status ] && echo '{"CertDomains":["box.example.ts.net"]}'`);
  const terminal = owner.terminal(INSTALL);
  await answer(terminal, [
    ['Set up a web page', '\r'],
    ['at https://box.example.ts.net:8443', '\r'],
    ['May you approve', 'n'],
    ['through the ntfy app', 'y'],
    ['Where should notices go', '\r'],
  ]);
  expect(await terminal.exited).toBe(0);
  const { ui, notify } = owner.config();
  expect(ui).toEqual({ port: owner.port, origin: 'https://box.example.ts.net:8443' });
  expect(notify.url).toMatch(/^https:\/\/ntfy\.sh\/bridge-[\da-f]{24}$/);
  expect(terminal.output()).toMatch(/WARN +Page .*does not answer/);
  for (const text of [
    'Run the page in a terminal',
    `sudo tailscale serve --bg --https=8443 ${owner.port}`,
    `Open ${ui.origin} on your phone, with Tailscale on`,
    qrCode(ui.origin),
    qrCode(notify.url.replace('https', 'ntfy')),
  ]) {
    expect(terminal.output()).toContain(text);
  }
});

it('sets up neither with --yes, and installs no service that would lack a password', async () => {
  const owner = await ownerWithPort();
  const before = owner.config();
  await owner.run([...INSTALL, '--yes']);
  expect((await owner.run(['ui', 'service', 'install'])).stderr).toContain('bridge auth reset-password');
  expect([owner.config(), owner.systemd.calls()]).toEqual([before, []]);

  await owner.run(['auth', 'reset-password']);
  expect((await owner.run(['ui', 'service', 'install'])).stdout).toContain('To start it now: bridge ui service start');
});
