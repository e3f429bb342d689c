import { execFileSync } from 'node:child_process';
import { linkSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { runTool } from '../../../src/mcp/call.js';
import { MAX_SCAN_BYTES } from '../../../src/toolsets/worker/inspect/content.js';
import { scopeOf } from '../../../src/toolsets/worker/settings.js';
import { inspectionTools } from '../../../src/toolsets/worker/tools/inspection.js';
import { writeHome } from '../../support/bridge.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';

const outside = scratch({ 'beyond.txt': 'needle outside', 'other.txt': 'needle' });
const root = scratch({
  'a.txt': '\uFEFFhé😀llo\nA Needle',
  'sub/b.bin': '\0\0first\x01no\x02second',
  huge: '',
  '.env': 'needle',
  'model-key': 'needle',
  'list.txt': 'ffconcat version 1.0\nfile tone.wav\n',
});
const second = scratch({ 'only-here.txt': 'abc', 'cafe\u0301.txt': 'abcd' });
symlinkSync(outside, join(root, 'way-out'));
symlinkSync(join(outside, 'beyond.txt'), join(root, 'link.txt'));
linkSync(join(outside, 'other.txt'), join(root, 'hard.txt'));

const worker = { readable_roots: [root, second], api_key_file: join(root, 'model-key') };
const bridge = new Bridge(locateHome(writeHome(scratch(), { worker })));
const tools = inspectionTools({ id: 'job', agent: 'worker', client: null, spec: { scope: scopeOf(bridge) } });

function call(name: string, args: object) {
  const tool = tools.find((candidate) => candidate.name === name);
  return runTool(tool, args, { bridge, tools, caller: 'test' });
}

describe('the inspection tools', () => {
  const sha256 = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

  it.each([
    ['list_workspace_files', { limit: 1 }, { files: [join(root, 'a.txt')], truncated: true }],
    ['read_text_excerpt', { path: 'a.txt', max_chars: 3 }, { text: 'hé😀', truncated: true }],
    ['get_file_metadata', { path: 'only-here.txt' }, { path: join(second, 'only-here.txt'), size: 3, sha256 }],
    ['get_file_metadata', { path: 'caf\u00e9.txt' }, { size: 4 }],
    ['read_binary_slice', { path: './sub/b.bin', offset: 1, length: 2 }, { hex: '0066' }],
    ['extract_printable_strings', { path: 'sub/b.bin' }, { strings: ['first', 'second'], truncated: false }],
    ['search_file_names', { query: 'B.' }, { files: [join(root, 'sub/b.bin')], truncated: false }],
    ['search_file_names', { query: 'beyond' }, { files: [] }],
    ['search_text', { query: 'NEEDLE' }, { matches: [{ path: join(root, 'a.txt'), line: 2, excerpt: 'A Needle' }] }],
  ])('%s answers %j', async (name, args, expected) => expect(await call(name, args)).toMatchObject(expected));

  it.each(['link.txt', 'way-out/beyond.txt', join(outside, 'beyond.txt'), 'sub/../../x', '.env', 'model-key'])(
    'all refuse path %#',
    async (path) => {
      for (const { name } of tools) {
        await expect(call(name, { path, query: 'n' })).rejects.toMatchObject({ code: 'policy_denied' });
      }
    },
  );

  it.each([
    ['read_text_excerpt', { path: 'hard.txt' }, 'hard links'],
    ['read_text_excerpt', { path: 'a.txt', max_chars: 30_001 }, '1 to 30000'],
    ['read_binary_slice', { path: 'a.txt', length: 65_537 }, '1 to 65536'],
    ['list_workspace_files', { limit: 501 }, '1 to 500'],
  ])('%s refuses %j', (name, args, words) => expect(call(name, args)).rejects.toThrow(words));

  it('look for strings only in the start of a huge file', async () => {
    truncateSync(join(root, 'huge'), 1000 * MAX_SCAN_BYTES);
    expect(await call('extract_printable_strings', { path: 'huge' })).toEqual({ strings: [], truncated: true });
  });
});

describeNeeding({ ffmpeg: 'ffmpeg', ffprobe: 'ffmpeg' }, 'run_ffprobe', () => {
  it('describes a sound, and refuses a playlist', async () => {
    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', 'sine=duration=0.5', join(root, 'tone.wav')]);
    const { media } = await call('run_ffprobe', { path: 'tone.wav' });
    expect(media).toMatchObject({ format: { duration: '0.500000' }, streams: [{ codec_type: 'audio', channels: 1 }] });
    await expect(call('run_ffprobe', { path: 'list.txt' })).rejects.toThrow('may be probed');
  });
});
