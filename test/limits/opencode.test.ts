import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { copySession } from '../../src/core/agents/opencode/copy-session.js';
import { locateHome } from '../../src/core/base/home.js';
import { scratch } from '../support/scratch.js';

const MOST = 64 * 1024 * 1024;

/** Exports as many bytes as the session's id says, and notes the size of each import. */
const FAKE = '#!/bin/sh\nif [ "$2" = export ]; then head -c "$3" /dev/zero; else wc -c < "$3" >> imported; fi\n';

it('copies an imported session of up to 64 MiB', async () => {
  const folder = scratch({ opencode: FAKE });
  const binary = join(folder, 'opencode');
  chmodSync(binary, 0o755);
  const copy = (bytes: number) => copySession(locateHome(scratch()), { binary }, `${bytes}`, folder);
  await copy(MOST);
  await expect(copy(MOST + 1)).rejects.toMatchObject({ code: 'limit_exceeded' });
  expect(readFileSync(join(folder, 'imported'), 'utf8')).toBe(`${MOST}\n`);
});
