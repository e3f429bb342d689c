import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { listUnignored } from '../../src/core/workspace/search/unignored.js';
import { writeHome } from '../support/bridge.js';
import { describeNeeding } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/setups.js';

describeNeeding({ rg: 'ripgrep' }, 'a search', () => {
  it('takes 16 MiB of names from ripgrep', async () => {
    const workspace = scratch();
    const folder = join(workspace, ...Array(8).fill('d'.repeat(250)));
    mkdirSync(folder, { recursive: true });
    // Ripgrep prints each as `./PATH` and a NUL, which makes 2,048 bytes.
    const add = (number) => writeFileSync(join(folder, `${number}`.padEnd(37, 'x')), 'needle\n');
    for (let number = 0; number < 8192; number++) add(number);
    const home = writeHome(scratch(), { toolsets: ['jobs'], codex: { workspaces: [{ path: workspace }] } });
    const client = await serve(home);
    // The glob selects none of them, so only the names can be too many.
    const search = () => client.call('files_search', { query: 'needle', glob: '*.py' });

    expect((await search()).more).toBeUndefined();
    expect((await listUnignored(locateHome(home), workspace))?.length).toBe(8192);
    add(8192);
    expect((await search()).more).toContain('The matches are cut');
    expect(await listUnignored(locateHome(home), workspace)).toBeUndefined();
  });
});
