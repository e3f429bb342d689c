// `npm run chaos -- [--seed N] [--jobs N] [--only KIND,…] [--sabotage MODE,…]`. The kinds are in tasks.js, and the modes
// in sabotage.js. It prints a JSON report, and exits 1 if the judge finds a fault.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '1000' },
    only: { type: 'string' },
    sabotage: { type: 'string' },
    built: { type: 'boolean', default: false },
    isolated: { type: 'boolean', default: false },
  },
});

if (values.isolated) {
  const { runCampaign } = await import('./campaign.js');
  const [only, sabotage] = [values.only?.split(','), values.sabotage?.split(',')];
  const report = await runCampaign({ seed: values.seed, jobs: Number(values.jobs), only, sabotage });
  // An exit would cut short what a pipe has not taken yet.
  await new Promise((done) => process.stdout.write(`${JSON.stringify(report, null, 2)}\n`, done));
  process.exit(report.violations.length > 0 ? 1 : 0);
}

if (!values.built) {
  const { buildProduct, installDependencies } = await import('../../scripts/project.js');
  installDependencies();
  await (await import('../../scripts/agents.js')).installAgents();
  buildProduct();
}

// Namespaces of its own let any user mount the small disk, and mean that every process in sight is the campaign's.
const namespaces = ['--user', '--map-root-user', '--mount', '--pid', '--fork', '--mount-proc', '--kill-child'];
// Orphans need a first process that reaps them. A shell that waits for its command does.
const init = ['sh', '-c', '"$@"; exit $?', 'init'];
const self = [process.execPath, fileURLToPath(import.meta.url), ...process.argv.slice(2), '--isolated'];
process.exitCode = spawnSync('unshare', [...namespaces, ...init, ...self], { stdio: 'inherit' }).status ?? 1;
