// `node test/released/save.js`: saves this version's contracts, a used home and a waiting draft, which every later
// version must still satisfy.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { inScratch } from '../../bench/support/measure.js';
import { root } from '../../scripts/project.js';
import { commandContract } from './commands.js';
import { useDraft } from './use-draft.js';
import { useHome } from './use-home.js';

const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const target = join(root, 'test/fixtures/released', version);
const save = (name, value) => writeFileSync(join(target, name), `${JSON.stringify(value, null, 1)}\n`);

function pack(name, home) {
  // Private keys are plain PEM, with no format of ours to keep. A sandbox's folder holds the agent's own files.
  const filter = (path) => !/\.(pem|key)$|\/state\/sandboxes\//.test(path);
  // Snapshots share files by hard links, on which tar's asynchronous packer can stall.
  create({ file: join(target, name), cwd: home, gzip: true, portable: true, sync: true, filter }, ['.']);
}

if (existsSync(target)) {
  console.error(`${target} exists. Raise the version first. If that one was never released, delete the folder.`);
  process.exit(1);
}
mkdirSync(target, { recursive: true });
for (const name of readdirSync(join(root, 'manifests')).filter((file) => /^(tool|config)/.test(file))) {
  copyFileSync(join(root, 'manifests', name), join(target, name));
}
save('commands.json', commandContract());
await inScratch(async (folder) => {
  const { home, replies } = await useHome(folder);
  save('replies.json', replies);
  pack('home.tar.gz', home);
});
await inScratch(async (folder) => {
  const { home, facts } = await useDraft(folder);
  save('draft.json', facts);
  pack('draft-home.tar.gz', home);
});
console.log(`Saved ${target}`);
