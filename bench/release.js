// Times `bridge release verify` on 5,000 files of 10 kB beside the same check by hand: git verify-tag, sha256sum -c, and
// cmp with a fresh git archive. Both run in turn, as whole processes. Peak memory is compared between two archive sizes.
// The last row times `bridge version` in an upgraded home beside the same code started without the launcher.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { megabytesIn, REPORT_PEAK } from '../test/support/peak-memory.js';
import { median, sideBySide, timeMs } from './support/measure.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const LAUNCHER = join(ROOT, 'bin/run.js');
const FORMATS = ['zip', 'tar.gz'];
const ROUNDS = 7;
const LAUNCH_ROUNDS = 30;
const MB = 1_000_000;

export default async function release() {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-bench-'));
  const env = { PATH: process.env.PATH, HOME: folder };
  const run = (cwd, file, ...args) => execFileSync(file, args, { cwd, env, stdio: 'pipe', encoding: 'utf8' });
  try {
    const bench = { folder, env, run, pins: makeKey(folder, run) };
    const many = makeRelease(bench, 'many', 5000, sourceText);
    // Random bytes do not compress, and the repositories of these two are not timed.
    run(folder, 'git', 'config', '--global', 'core.compression', '0');
    const small = makeRelease(bench, 'small', 4, () => randomBytes(16 * MB));
    const large = makeRelease(bench, 'large', 4, () => randomBytes(64 * MB));
    const rows = [];
    for (const format of FORMATS) rows.push(await timeRow(bench, many, format), memoryRow(bench, small, large, format));
    return [...rows, await launcherRow(bench)];
  } finally {
    const agent = /^D (\d+)/.exec(run(folder, 'gpg-connect-agent', '--no-autostart', 'getinfo pid', '/bye'));
    if (agent) process.kill(Number(agent[1]));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function timeRow(bench, repo, format) {
  const byHand = () => {
    bench.run(repo, 'git', 'verify-tag', 'v1');
    bench.run(join(repo, format), 'sha256sum', '-c', 'SHA256SUMS');
    archive(bench, repo, format, `again.${format}`);
    bench.run(repo, 'cmp', `again.${format}`, `${format}/tool-v1.${format}`);
  };
  const [ours, peer] = await medianTimes(ROUNDS, () => verify(bench, repo, format), byHand);
  return { name: `Verify a ${format} of 5,000 files, beside git and sha256sum`, ours, peer, unit: 'ms', limit: 1 };
}

function memoryRow(bench, small, large, format) {
  const [peer, ours] = [small, large].map((repo) => median([1, 2, 3].map(() => verify(bench, repo, format))));
  return {
    name: `Peak memory to verify a ${format} of 256 MB, beside one of 64 MB`,
    ours,
    peer,
    unit: 'MB',
    limit: 1.2,
  };
}

async function launcherRow({ folder, run }) {
  const [first, home] = [join(folder, 'first'), join(folder, 'home')];
  const selected = join(home, 'versions/next');
  for (const copy of [first, selected]) {
    for (const path of ['bin', 'dist', 'package.json']) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  }
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  writeFileSync(
    join(home, 'versions/selected.json'),
    JSON.stringify({ first_copy_version: version, history: ['next'] }),
  );
  const direct = join(selected, 'bin/direct.js');
  writeFileSync(direct, "import { main } from '../dist/main.js';\nawait main(process.argv.slice(2));\n");
  const start = (file) => () => run(folder, process.execPath, file, 'version', '--home', home);
  const [ours, peer] = await medianTimes(LAUNCH_ROUNDS, start(join(first, 'bin/run.js')), start(direct));
  return { name: '`bridge version` after an upgrade, beside no launcher', ours, peer, unit: 'ms', limit: 1.1 };
}

/** Returns the peak memory in MB. */
function verify({ env, pins }, repo, format) {
  const args = [REPORT_PEAK, LAUNCHER, 'release', 'verify', 'v1', '--assets', format, ...pins];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: repo, env, encoding: 'utf8' });
  if (status !== 0 || !stdout.includes('equals the signed tree')) throw new Error(stdout + stderr);
  return megabytesIn(stderr);
}

function makeKey(folder, run) {
  run(folder, 'gpg', '--batch', '--passphrase', '', '--quick-generate-key', 'Bench <bench@example.org>', 'ed25519');
  run(folder, 'gpg', '--output', 'key.gpg', '--export');
  writeFileSync(join(folder, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.org\n[gc]\nauto = 0\n');
  const [, fingerprint] = /^fpr:+(\w+)/m.exec(run(folder, 'gpg', '--with-colons', '--list-keys'));
  return ['--key', join(folder, 'key.gpg'), '--fingerprint', fingerprint];
}

/** The objects are packed, as in a fresh clone. */
function makeRelease(bench, name, files, content) {
  const repo = join(bench.folder, name);
  for (let n = 0; n < files; n++) {
    mkdirSync(join(repo, String(n % 100)), { recursive: true });
    writeFileSync(join(repo, String(n % 100), `${n}.txt`), content());
  }
  const steps = ['init', 'add .', 'commit -qm Work', 'tag -sm Release v1', 'repack -adq --window=0'];
  for (const step of steps) bench.run(repo, 'git', ...step.split(' '));
  for (const format of FORMATS) {
    mkdirSync(join(repo, format));
    archive(bench, repo, format, `${format}/tool-v1.${format}`);
    writeFileSync(join(repo, format, 'SHA256SUMS'), bench.run(join(repo, format), 'sha256sum', `tool-v1.${format}`));
  }
  return repo;
}

function archive(bench, repo, format, output) {
  bench.run(repo, 'git', 'archive', `--format=${format}`, '--prefix=tool-v1/', `--output=${output}`, 'v1');
}

const WORDS = Array.from({ length: 256 }, (_, n) => randomBytes(2 + (n % 4)).toString('hex'));

/** 10 kB that compress about threefold, as source code does. */
function sourceText() {
  return [...randomBytes(1250)].map((byte) => WORDS[byte]).join(' ');
}

async function medianTimes(rounds, ours, peer) {
  const samples = await sideBySide(rounds, { ours: () => timeMs(ours), peer: () => timeMs(peer) });
  return [median(samples.ours), median(samples.peer)];
}
