import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { createMessage, generateKey, sign } from 'openpgp';
import { beforeAll, expect, it } from 'vitest';
import { bundleForChild } from '../support/bundle.js';
import { describeNeeding } from '../support/needs.js';
import { scratch } from '../support/scratch.js';

/** A parser that needs more heap or more CPU than this is killed, and its test fails. */
const HEAP_MB = 128;
const CPU_SECONDS = 60;

const TARGETS = [
  'stdio lines',
  'Codex events',
  'OpenCode events',
  'Hermes events',
  ...['an ACP agent', 'Claude Code', 'Codex', 'Hermes', 'OpenCode'].map((agent) => `${agent}'s events in a draft`),
  "a model's answers",
  'tags',
  'checksums',
  'ZIP archives',
  'tar archives',
  'tar.gz archives',
  'pairing strings',
  'the config',
];

describeNeeding({ zip: 'zip', tar: 'tar', prlimit: 'util-linux' }, 'damaged input', () => {
  const folder = scratch({ 'project/a.txt': 'text\n'.repeat(50), [`project/${'long'.repeat(30)}/ไทย`]: '' });
  let program;

  beforeAll(async () => {
    program = await bundleForChild(new URL('targets.js', import.meta.url), folder);
    const run = execa({ cwd: folder });
    await run`zip -r sample.zip project`;
    await run`tar --format=pax -cf sample.tar project`;
    await run`tar -czf sample.tar.gz project`;
    const payload = `object ${'a'.repeat(40)}\ntype commit\ntag v1.0.0\ntagger A <a@example.org> 0 +0000\n\nRelease\n`;
    const { privateKey } = await generateKey({ userIDs: [{ name: 'A' }], format: 'object' });
    const message = await createMessage({ binary: Buffer.from(payload) });
    writeFileSync(join(folder, 'tag'), payload + (await sign({ message, signingKeys: privateKey, detached: true })));
  });

  it.each(TARGETS)('is read or refused, with no crash, hang or leak: %s', async (name) => {
    const node = [process.execPath, `--max-old-space-size=${HEAP_MB}`];
    const { stdout } = await execa('prlimit', [`--cpu=${CPU_SECONDS}`, ...node, program, name, folder]);
    const { read, refused } = JSON.parse(stdout);
    expect(read).toBeGreaterThan(0);
    expect(read + refused).toBeGreaterThanOrEqual(500);
  });
});
