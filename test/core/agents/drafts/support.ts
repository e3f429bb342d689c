// The built server with the jobs toolset, for an owner whose real agents talk to the scripted model.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { removeSandboxFolder } from '../../../../src/core/os/sandbox/folder.js';
import { endSandbox } from '../../../../src/core/os/sandbox/processes.js';
import { connect, LAUNCHER } from '../../../support/bridge.js';
import { runCli } from '../../../support/cli.js';
import { writeDraftHome } from '../../../support/drafts.js';
import { endSupervisors, query } from '../../../support/processes.js';
import { scratch } from '../../../support/scratch.js';
import { startScriptedModel } from '../../../support/scripted-model.js';

const OTHER = 54321;
const AS_OTHER = ['setpriv', `--reuid=${OTHER}`, `--regid=${OTHER}`, '--clear-groups'];

/** Only root can be both. */
export const USERS =
  process.getuid() === 0
    ? [
        { who: 'root', via: [] },
        { who: 'an ordinary user', via: AS_OTHER },
      ]
    : [{ who: 'an ordinary user', via: [] }];

/** Another user cannot run what lies in a folder that is closed to others, such as root's home. */
export function isShutOut({ via }, ...programs) {
  const tests = [process.execPath, LAUNCHER, ...programs].map((file) => [...via, 'test', '-r', file]);
  return via.length > 0 && tests.some(([file, ...args]) => spawnSync(file, args).status !== 0);
}

/** `options` are those of `writeDraftHome`. Nothing runs until `serve`. */
export async function newOwner(options = {}) {
  const model = await startScriptedModel();
  const owner = writeDraftHome(scratch(), model.url, { ...options, config: { toolsets: ['jobs'], ...options.config } });
  const { home, folder, env } = owner;
  const inState = (name) => (existsSync(join(home, 'state', name)) ? readdirSync(join(home, 'state', name)) : []);
  const stored = (id) => {
    const [row] = query(home, 'SELECT * FROM jobs WHERE id = ?', id);
    return { ...row, spec: JSON.parse(row.spec), report: JSON.parse(row.report), outcome: JSON.parse(row.outcome) };
  };
  const servers = [];
  onTestFinished(async () => {
    for (const server of servers) await server.close();
    endSupervisors(home);
    for (const name of inState('sandboxes')) await endSandbox({ folder: join(home, 'state/sandboxes', name) });
    await model.close();
    await removeSandboxFolder(folder);
  });

  async function serve({ via = [], ...rest } = {}) {
    if (via[0] === AS_OTHER[0]) execFileSync('chown', ['-hR', `${OTHER}:${OTHER}`, folder]);
    const server = await connect(home, { ...rest, via, env: { ...env, ...rest.env } });
    servers.push(server);
    const start = async (prompt, more = {}) => (await server.call('job_start', { prompt, ...more })).job_id;
    const ended = async (job_id) => {
      await expect.poll(() => stored(job_id).finished, { timeout: 110_000 }).not.toBeNull();
      return server.call('job_get', { job_id });
    };
    return {
      ...{ ...server, start, ended },
      run: async (prompt, more = {}) => ended(await start(prompt, more)),
      diff: async ({ job_id }) => (await server.call('job_get', { job_id, view: 'diff' })).text,
    };
  }
  return {
    ...{ ...owner, model, serve, stored, inState },
    cli: (...args) => runCli([...args, '--home', home], { env }),
    /** The conversation in the model's latest request, with what the commands printed. */
    heard: () => model.requests.at(-1).text,
  };
}

export const pathsOf = ({ changes }) => changes?.files.map(({ path }) => path).sort() ?? [];
