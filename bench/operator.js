// Times hermes_search_files through a real MCP client against `grep -rn`, over 10,000 source files of 2 kB in a warm
// cache, taking turns. Then it times another call while a pathological pattern is being matched.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { connect, writeHome } from '../test/support/bridge.js';
import { inScratch, median, sideBySide, timeMs } from './support/measure.js';

const FOLDERS = 100;
const FILES_EACH = 100;
const ROUNDS = 9;
const PATTERNS = {
  text: 'needle',
  pattern: 'need(le|ful) [0-9]+',
  'pattern with no plain word': '^/+ [a-z]+ [0-9]+$',
  'pattern with no plain character': '^\\W+[a-z]+\\W[0-9]+$',
};

export default function operator() {
  return inScratch(async (folder) => {
    const project = makeProject(join(folder, 'project'));
    // Hermes has a secret, so that the time includes masking it.
    mkdirSync(join(folder, 'hermes'));
    writeFileSync(join(folder, 'hermes/.env'), 'PROVIDER_API_KEY=0123456789abcdef0123456789abcdef\n');
    const config = {
      toolsets: ['operator'],
      hermes_env: join(folder, 'hermes/.env'),
      operator: { allowed_paths: [project] },
    };
    const server = await connect(writeHome(folder, config));
    try {
      const rows = [];
      for (const [kind, pattern] of Object.entries(PATTERNS)) rows.push(await compare(server, project, kind, pattern));
      return [...rows, await whileStuck(server, project)];
    } finally {
      await server.close();
    }
  });
}

async function compare(server, project, kind, pattern) {
  const requireAll = (count) => {
    if (count !== FOLDERS) throw new Error(`Expected ${FOLDERS} matches, found ${count}.`);
  };
  const grep = () => execFileSync('grep', ['-rnE', pattern, project], { encoding: 'utf8' }).trim().split('\n');
  const { ours, peer } = await sideBySide(ROUNDS, {
    ours: () => timeMs(async () => requireAll((await server.call('hermes_search_files', { pattern })).total_count)),
    peer: () => timeMs(() => requireAll(grep().length)),
  });
  return {
    name: `Search 10,000 files for a ${kind}, against grep -r`,
    ours: median(ours),
    peer: median(peer),
    unit: 'ms',
    limit: 5,
  };
}

async function whileStuck(server, project) {
  writeFileSync(join(project, 'trap.txt'), `${'a'.repeat(60)}!`);
  const stuck = server.refusal('hermes_search_files', { pattern: '(a+)+$', path: 'trap.txt' });
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await delay(200);
    times.push(await timeMs(() => server.call('hermes_cron_status')));
  }
  await stuck;
  return { name: 'Slowest other call during a pathological search', ours: Math.max(...times), unit: 'ms' };
}

function makeProject(project) {
  for (let folder = 0; folder < FOLDERS; folder++) {
    mkdirSync(join(project, `part-${folder}`), { recursive: true });
    for (let file = 0; file < FILES_EACH; file++) {
      const lines = Array.from(
        { length: 40 },
        (_, line) => `export const value${line} = compute(${folder}, ${file}, 'some text');\n`,
      );
      if (file === folder) lines[20] = `// needle ${file}\n`;
      writeFileSync(join(project, `part-${folder}`, `module-${file}.ts`), lines.join(''));
    }
  }
  return project;
}
