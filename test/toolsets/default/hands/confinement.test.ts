import { execFileSync } from 'node:child_process';
import { linkSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BridgeError } from '../../../../src/core/base/errors.js';
import { handsHealth } from '../../../../src/toolsets/default/hands/hands.js';
import { writeFiles } from '../../../support/scratch.js';
import { owner, refusal } from './fixture.js';

/** A workspace in which all that must stay unseen holds the word SECRET. */
function trapped() {
  const secrets = ['.env', 'sub/.Env.local', '.git/config', 'sub/ID_ECDSA', 'old/state/log', 'old/bridge-config.json'];
  const me = owner({ ...Object.fromEntries(secrets.map((path) => [path, 'SECRET'])), 'sub/plain.txt': 'plain' });
  writeFiles(me.user, { 'outside/linked.txt': 'SECRET' });
  const links = { out: '../outside', 'sub/out': '../../outside', alias: '.env', inner: 'sub', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(me.root, name));
  linkSync(join(me.user, 'outside/linked.txt'), join(me.root, 'hard'));
  execFileSync('mkfifo', [join(me.root, 'fifo')]);
  return me;
}

describe('inside a workspace', () => {
  it('lists only plain files and folders that are not protected', async () => {
    const { names } = trapped();
    expect([await names(), await names('sub'), await names('old')]).toEqual([
      ['old', 'plain.txt', 'sub'],
      ['plain.txt'],
      [],
    ]);
  });

  it('denies links, pipes and protected paths, whether or not those exist', async () => {
    const { read, list } = trapped();
    const links = ['out/beyond.txt', 'sub/out/beyond.txt', 'inner/plain.txt', 'alias', 'loop', 'hard', 'fifo'];
    const secrets = ['.env', '.env.absent', 'sub/.Env.local', '.git/config', 'sub/ID_ECDSA', 'old/state/log'];
    for (const path of [...links, ...secrets]) expect(await refusal(read(path)), path).toBe('policy_denied');
    for (const path of ['out', 'inner', '.git', 'old/state'])
      expect(await refusal(list(path)), path).toBe('policy_denied');
    expect([await refusal(list('fifo')), await refusal(read('fifo/x'))]).toEqual(['invalid_argument', 'not_found']);
  });

  it('gives no generated path a secret, and refuses each with a reason', async () => {
    const { user, read, names } = trapped();
    const folders = ['sub', 'out', 'inner', 'old', 'old/state', '.git', '..', '../outside', '.', '', `${user}/outside`];
    const files = ['plain.txt', 'beyond.txt', '.env', '.Env.local', 'config', 'log', 'alias', 'hard', 'fifo', 'sub'];
    const folder = fc.constantFrom(...folders);
    const file = fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...files) }, fc.string({ unit: 'binary' }));
    const paths = fc.tuple(fc.array(folder, { maxLength: 2 }), file).map(([above, name]) => [...above, name].join('/'));
    const explained = (error) => expect(error).toBeInstanceOf(BridgeError);
    const contents = new Set();
    const listed = new Set();
    const visit = async (path) => {
      await read(path).then(({ content }) => contents.add(content), explained);
      for (const name of (await names(path.replace(/\/?[^/]*$/, '')).catch((error) => void explained(error))) ?? [])
        listed.add(name);
    };
    await fc.assert(fc.asyncProperty(paths, visit), { seed: 6, numRuns: 400 });
    expect([...contents]).toEqual(['plain']);
    expect([...listed].sort()).toEqual(['old', 'plain.txt', 'sub']);
  });
});

describe('a workspace around protected folders', () => {
  it("hides the bridge's home, the agents' homes and the owner's additions", async () => {
    const { user, names, read, configure } = owner({ 'notes.bak': '' });
    writeFiles(user, {
      '.codex/auth.json': '',
      '.hermes/x': '',
      '.config/gh/x': '',
      '.config/vim': '',
      'agent/state.db': '',
    });
    const hands = { protected_paths: ['~/outside'], protected_name_patterns: ['*.BAK'] };
    configure({ ...hands, workspaces: [{ name: 'work', path: '~' }] }, { hermes_env: '~/agent/.env' });
    expect([await names(), await names('.config'), await names('work')]).toEqual([
      ['.config', 'work'],
      ['vim'],
      ['plain.txt'],
    ]);
    for (const path of ['bridge-home/state/audit.jsonl', 'agent/state.db', 'outside/beyond.txt']) {
      expect(await refusal(read(path)), path).toBe('policy_denied');
    }
  });

  it('hides the folder that a symlinked state leads to', async () => {
    const { bridge, root, names, list } = owner();
    await list();
    renameSync(bridge.home.state, join(root, 'data'));
    symlinkSync(join(root, 'data'), bridge.home.state);
    expect(await names()).toEqual(['plain.txt']);
  });
});

describe('a workspace in a protected folder', () => {
  it.each(['~/.aws', '~/work/.git/hooks', '~/work/.SSH', '~/bridge-home', '~/work/old/state', '~/innocent', '/proc'])(
    '%s is unavailable',
    async (path) => {
      const { bridge, user, list, moveWorkspace } = owner({
        '.git/hooks/x': '',
        '.SSH/x': '',
        'old/state/x': '',
        'old/bridge-config.json': '',
      });
      writeFiles(user, { '.aws/x': '' });
      symlinkSync('work/.git', join(user, 'innocent'));
      moveWorkspace(path);
      expect(await refusal(list())).toBe('policy_denied');
      expect((await handsHealth(bridge)).workspaces).toEqual([
        { name: 'work', status: 'unavailable', reason: 'policy_denied' },
      ]);
    },
  );
});
