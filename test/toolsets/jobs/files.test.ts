// The file tools in the built product, through a real MCP client, with the real ripgrep.
import { execFileSync } from 'node:child_process';
import { existsSync, linkSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';
import { withDrafts } from './support.js';

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const NO_MATCHES = { text: expect.stringMatching(/^No matches\. Ignored/) };
const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

describeNeeding({ rg: 'ripgrep' }, 'the file tools', () => {
  let client, home, workspace;
  const text = async (tool, args) => (await client.call(tool, args)).text;

  beforeAll(async () => {
    const outside = scratch({ 'far.txt': 'needle far\n', 'linked.txt': 'needle linked\n', rgrc: '--invert-match\n' });
    workspace = scratch({
      '.gitignore': 'out/\n*.gen.py\n',
      '.ignore': 'src\n',
      '.rgignore': '!.env\n',
      '.env': 'needle secret\n',
      'secrets/db.json': 'needle secret\n',
      'out/built.py': 'needle\n',
      'src/a.gen.py': 'needle\n',
      'src/a.py': '\uFEFFfirst\r\ndef Needle(x):\r\n    pass',
      'data/big.txt': numbered(100_000),
      'data/wide.txt': `${'\x01'.repeat(100_000)}\nafter\n`,
      'data/utf16.txt': Buffer.from('\uFEFFไทย\n', 'utf16le'),
      'data/latin.txt': Buffer.from('café', 'latin1'),
      'out/node_modules/p/i.js': '',
      'data/blob.bin': 'needle\0',
      'data/dot.png': PNG,
      'data/huge.png': Buffer.concat([PNG, Buffer.alloc(3 * 2 ** 20)]),
      ...Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`data/many/${index}`, ''])),
    });
    symlinkSync(outside, join(workspace, 'away'));
    linkSync(join(outside, 'linked.txt'), join(workspace, 'hard.txt'));
    execFileSync('mkfifo', [join(workspace, 'pipe')]);
    home = writeHome(scratch(), {
      toolsets: ['jobs'],
      codex: { workspaces: [{ path: workspace, modes: ['read-only'] }] },
    });
    client = await serve(home, { env: { RIPGREP_CONFIG_PATH: join(outside, 'rgrc') } });
  });

  it('lists with sizes, by depth and by glob, without what is protected', async () => {
    expect(await text('files_list', {})).toBe(
      '.gitignore 14\n.ignore 4\n.rgignore 6\naway (link)\ndata/\nhard.txt (cannot be read)\nout/\npipe (cannot be read)\nsecrets/\nsrc/',
    );
    expect(await text('files_list', { glob: '*.py' })).toBe('out/built.py 7\nsrc/a.gen.py 7\nsrc/a.py 34');
    expect(await text('files_list', { workspace: join(workspace, 'secrets') })).toMatch(/^Nothing to list\. Protected/);
    const cut = await client.call('files_list', { path: 'data', depth: 2 });
    expect(cut.text.split('\n')).toHaveLength(500);
    expect(cut).toMatchObject({ text: expect.stringContaining('data/wide.txt'), more: expect.stringContaining('cut') });
  });

  it('searches all but ignored, protected, binary and linked files, whatever ripgrep is set to do', async () => {
    for (const args of [{ query: 'needle' }, { query: 'Needle(', glob: '*.py' }, { query: '^def.*:$', regex: true }]) {
      expect(await client.call('files_search', args)).toEqual({ text: 'src/a.py:2:def Needle(x):' });
    }
    for (const args of [{ query: 'NEEDLE' }, { query: '--files' }, { query: 'needle', glob: '.env' }]) {
      expect(await client.call('files_search', args)).toEqual(NO_MATCHES);
    }
    const cut = await client.call('files_search', { query: 'line' });
    expect([cut.text.split('\n').length, cut.more]).toEqual([50, expect.stringContaining('cut')]);
    expect(await text('files_search', { query: '\x01', glob: 'wide' })).toBe(`data/wide.txt:1:${'\x01'.repeat(299)}…`);
  });

  it('reads any part of a large file, and files as people save them', async () => {
    const read = (path, more) => client.call('files_read', { path, ...more });
    expect(await read('data/big.txt')).toEqual({ text: numbered(200), next_line: 201, more: expect.any(String) });
    expect(await read('data/big.txt', { start_line: 70_000, end_line: 70_001 })).toEqual({
      text: 'line 70000\nline 70001\n',
      next_line: 70_002,
    });
    expect(await read('data/big.txt', { start_line: 100_000 })).toEqual({ text: 'line 100000\n' });
    const page = await read('data/big.txt', { end_line: 100_000 });
    expect(page.text).toBe(numbered(page.next_line - 1));
    const wide = await read('data/wide.txt');
    expect([JSON.stringify(wide.text).length < 24_000, wide.next_line]).toEqual([true, 2]);
    expect(await read('data/wide.txt', { start_line: 2 })).toEqual({ text: 'after\n' });
    expect(await read(join(workspace, 'src/a.py'))).toEqual({ text: 'first\r\ndef Needle(x):\r\n    pass' });
    expect(await read('data/utf16.txt')).toEqual({ text: 'ไทย\n' });
  });

  it('says what it did not enter or could not decode', async () => {
    expect((await client.call('files_list', { glob: '*.js' })).more).toMatch(/not entered.*: out\/node_modules$/);
    expect(await text('files_list', { path: 'out/node_modules', glob: '*.js' })).toBe('out/node_modules/p/i.js 0');
    expect((await client.call('files_read', { path: 'data/latin.txt' })).note).toContain('not UTF-8');
  });

  it.each(['src', 'src/', './src', '.'])('takes the folder %s as a glob', async (glob) => {
    expect(await text('files_search', { query: 'needle', glob })).toBe('src/a.py:2:def Needle(x):');
  });

  it('gives an image as an image, once', async () => {
    const { content, structuredContent } = await client.reply('files_read', { path: 'data/dot.png' });
    expect(content[1]).toEqual({ type: 'image', mimeType: 'image/png', data: PNG.toString('base64') });
    expect(structuredContent).toEqual({ text: 'image/png, 16 bytes' });
  });

  it.each([
    ['files_read', { path: '.env' }, 'protected'],
    ['files_read', { path: 'secrets/db.json' }, 'protected'],
    ['files_read', { path: 'secrets/missing.json' }, 'protected'],
    ['files_read', { path: 'away/far.txt' }, 'symbolic link'],
    ['files_read', { path: 'hard.txt' }, 'hard links'],
    ['files_read', { path: 'pipe' }, 'pipe'],
    ['files_read', { path: '../x' }, '.. segment'],
    ['files_read', { path: 'data/blob.bin' }, 'neither text'],
    ['files_read', { path: 'data/huge.png' }, '3 MiB'],
    ['files_read', { path: 'src/a.py', start_line: 4 }, 'ends at line 3'],
    ['files_read', { path: 'src/a.py', job_id: 'none' }, 'no job'],
    ['files_list', { workspace: 'other' }, 'that the owner allows'],
    ['files_list', { glob: '*a*a*a*a*' }, '4 stars'],
    ['files_list', { glob: 'a'.repeat(201) }, '200 characters'],
    ['files_list', { glob: '{?,?,?,?,?}'.repeat(3) }, '100 combinations'],
    ['files_list', { depth: 65 }, '64'],
    ['files_search', { query: '(', regex: true }, 'unclosed group'],
    ['files_search', { query: 'x'.repeat(1001) }, '1000 characters'],
    ['git_read', { what: 'status' }, 'not in a git repository'],
  ])('%s refuses case %#', async (tool, args, words) => {
    expect((await client.refusal(tool, args)).message).toContain(words);
  });

  it('tells the client and the owner where ripgrep is missing', async () => {
    const env = { PATH: scratch() };
    expect((await (await serve(home, { env })).refusal('files_search', { query: 'a' })).action).toContain(
      'Install ripgrep',
    );
    const { checks } = JSON.parse((await runCli(['doctor', '--json', '--home', home], { env })).stdout);
    expect(checks.find(({ name }) => name === 'Search')).toMatchObject({
      status: 'WARN',
      fix: expect.stringContaining('ripgrep'),
    });
  });
});

describeNeeding({ ...DRAFT_NEEDS, rg: 'ripgrep' }, 'the file tools in a draft', () => {
  it('read the copy, and use neither its links nor its git', async () => {
    const owner = await withDrafts({ config: { toolsets: ['jobs'] } });
    const client = await serve(owner.home, { env: owner.env });
    const outside = scratch({ 'far.txt': 'two far\n', rules: 'b.txt\n' });
    const commands = [
      'echo two > a.txt; echo two > .env; mkdir sub; echo two > sub/b.txt',
      `ln -s ${outside} away; ln -s ${outside}/rules sub/.gitignore`,
      `git config core.fsmonitor 'touch ${outside}/ran'`,
    ];
    const { job_id } = await client.call('job_start', { prompt: `RUN:${commands.join('; ')}`, wait_seconds: 60 });
    const text = async (tool, args) => (await client.call(tool, { job_id, ...args })).text;

    expect(await client.call('files_read', { job_id, path: 'a.txt' })).toEqual({
      text: 'two\n',
      note: expect.stringContaining('untrusted'),
    });
    expect(await text('files_read', { job_id: null, workspace: 'shop', path: 'a.txt' })).toBe('one\n');
    expect(await text('files_list', {})).toBe('a.txt 4\naway (link)\nsub/');
    expect(await text('files_search', { query: 'two' })).toBe('a.txt:1:two\nsub/b.txt:1:two');
    const diff = await text('git_read', { what: 'diff' });
    expect(diff).toContain('-one\n+two');
    expect(diff).not.toContain('.env');
    expect(await text('git_read', { what: 'status' })).toMatch(/^changed a\.txt\nadded away\n/);
    for (const path of ['away/far.txt', '.env', '.git/config']) {
      expect((await client.refusal('files_read', { job_id, path })).code).toBe('policy_denied');
    }
    expect((await client.refusal('git_read', { job_id, what: 'log' })).action).toContain('Leave job_id out');
    expect(existsSync(join(outside, 'ran'))).toBe(false);

    // Overlays do not work on every machine, so the copy's facts are given one.
    const facts = join(owner.home, 'state/drafts', job_id, 'copy.json');
    const copy = JSON.parse(readFileSync(facts, 'utf8'));
    copy.mounts.push({ kind: 'overlay', source: join(copy.workspace, 'sub'), target: join(copy.workspace, 'sub') });
    writeFileSync(facts, JSON.stringify(copy));
    expect((await client.call('files_list', { job_id, depth: 2 })).more).toMatch(/not entered.*: sub$/);
    expect((await client.refusal('files_list', { job_id, path: 'sub' })).message).toContain("not in the draft's copy");

    writeHome(owner.folder, { ...owner.config, codex: { workspaces: [{ path: scratch() }] } });
    expect((await client.refusal('files_list', { job_id })).code).toBe('policy_denied');
  });
});
