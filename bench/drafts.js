// What a draft costs, through `serve` and a real MCP client. Real Codex edits one file for the scripted model.
// - The bridge: from the call of `job_start` to its reply with the finished result, which holds the changes.
// - The peer: `git worktree add`, then bare `codex exec` there with its own sandbox off, as it is in a draft.
// Each draft and worktree is removed before the next, outside the time, so no round finds the content already stored.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { connect, LAUNCHER } from '../test/support/bridge.js';
import { CODEX } from '../test/support/codex.js';
import { writeDraftHome } from '../test/support/drafts.js';
import { startScriptedModel } from '../test/support/scripted-model.js';
import { inScratch, median, sideBySide, timeMs } from './support/measure.js';

const EDITED = 'src/0/0/0.js';
const PROMPT = `RUN:echo edited >> ${EDITED}\nSAY:done`;
const IGNORED_PER_SOURCE = 10;

export default async function drafts() {
  const model = await startScriptedModel();
  try {
    return [{ ...(await shortDraft(model, 2000, 9)), limit: 2.5 }, await shortDraft(model, 20_000, 2)];
  } finally {
    await model.close();
  }
}

function shortDraft(model, sources, rounds) {
  return inScratch(async (folder) => {
    const owner = writeProject(folder, model, sources);
    const client = await connect(owner.home, { env: owner.env });
    const samples = await sideBySide(rounds, {
      ours: () => inDraft(owner, client),
      peer: () => inWorktree(owner),
    }).finally(() => client.close());
    const [tracked, ignored] = [sources, sources * IGNORED_PER_SOURCE].map((count) => count.toLocaleString('en'));
    const name = `A short draft among ${tracked} files and ${ignored} ignored, beside a worktree and bare Codex`;
    return { name, ours: median(samples.ours), peer: median(samples.peer), unit: 'ms' };
  });
}

/** The source files all differ, have about 4 kB each, and lie 20 to a folder. */
function writeProject(folder, model, sources) {
  const files = { '.gitignore': 'node_modules/\n' };
  const owner = writeDraftHome(folder, model.url, { files, config: { toolsets: ['jobs'] } });
  writeMany(join(owner.workspace, 'src'), sources, (n) => `// This is one of the lines of file ${n}.\n`.repeat(100));
  writeMany(join(owner.workspace, 'node_modules'), sources * IGNORED_PER_SOURCE, (n) => `module.exports = ${n};\n`);
  // As in a clone, the objects are in a pack. Git must not start packing them by itself, in the background.
  owner.git('config', 'gc.auto', '0');
  owner.git('config', 'maintenance.auto', 'false');
  owner.git('add', '-A');
  owner.git('commit', '-qm', 'Add the sources');
  owner.git('gc', '--quiet');
  return owner;
}

function writeMany(root, count, textOf) {
  for (let n = 0; n < count; n++) {
    const file = join(root, `${Math.floor(n / 200)}/${Math.floor(n / 20) % 10}/${n % 20}.js`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, textOf(n));
  }
}

async function inDraft({ home, env }, client) {
  let job;
  const ms = await timeMs(async () => {
    job = await client.call('job_start', { prompt: PROMPT, wait_seconds: 60 });
  });
  if (job.state !== 'completed' || !JSON.stringify(job.changes).includes(EDITED)) {
    throw new Error(`A draft did not make its edit: ${JSON.stringify(job)}`);
  }
  await execa(process.execPath, [LAUNCHER, 'jobs', 'discard', job.job_id, '--home', home], { env, extendEnv: false });
  return ms;
}

async function inWorktree({ folder, env, git }) {
  const tree = join(folder, 'worktree');
  const args = ['exec', '--json', '--sandbox', 'danger-full-access', '-C', tree, '-'];
  const ms = await timeMs(async () => {
    git('worktree', 'add', '--quiet', '--detach', tree);
    await execa(CODEX, args, { env, extendEnv: false, input: PROMPT });
  });
  if (!readFileSync(join(tree, EDITED), 'utf8').endsWith('edited\n')) throw new Error('Codex did not make its edit.');
  git('worktree', 'remove', '--force', tree);
  return ms;
}
