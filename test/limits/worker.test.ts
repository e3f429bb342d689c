import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openEntrance } from '../../src/core/os/sandbox/entrance.js';
import { runFolder } from '../../src/core/os/sandbox/sandbox.js';
import { ROOT } from '../support/cli.js';
import { listen } from '../support/loopback.js';
import { scratch, writeFiles } from '../support/scratch.js';

it("holds 64 connections to a batch's Hermes, and takes new ones when they have closed", async () => {
  const site = await listen((_request, response) => response.write('held open'));
  const sandbox = { folder: scratch() };
  const entrance = await openEntrance(sandbox);
  // The forwarder that ships, without a sandbox around it. It ends with `cat`, when its input does.
  const plan = { file: '/bin/cat', args: [], env: {}, ports: {}, entrance: site.port };
  writeFiles(runFolder(sandbox), {
    'plan.json': JSON.stringify(plan),
    'forwarder.cjs': readFileSync(join(ROOT, 'dist/forwarder.cjs')),
  });
  const forwarder = spawn(process.execPath, [join(runFolder(sandbox), 'forwarder.cjs')]);
  const exited = once(forwarder, 'exit');
  const sockets = [];
  const hangUp = () => sockets.splice(0).map((socket) => socket.resetAndDestroy());
  onTestFinished(async () => {
    hangUp();
    forwarder.stdin.end();
    entrance.close();
    await Promise.all([exited, site.close()]);
  });
  function isAnswered() {
    const socket = connect(entrance.port, '127.0.0.1').on('error', () => {});
    sockets.push(socket);
    socket.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
    return new Promise((done) => socket.once('data', () => done(true)).once('close', () => done(false)));
  }

  for (let count = 0; count < 64; count++) expect(await isAnswered()).toBe(true);
  expect(await isAnswered()).toBe(false);
  hangUp();
  await vi.waitUntil(isAnswered, { timeout: 20_000 });
});
