import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { identify, isAlive, signalProcess } from '../../../src/core/os/identity.js';
import { answerRequest, requestOf } from '../../../src/owner/inbox/inbox.js';
import { connect, writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';

const FAKE_CODEX = fileURLToPath(new URL('../../support/fake-codex.js', import.meta.url));

export const SECRET = 'a-secret-of-the-bridge-0123456789abcdef';

const SECRET_NAMES = ['BRIDGE_HTTP_TOKEN', 'HERMES_GPT_AUTH_TOKEN', 'CONTROL_PLANE_API_KEY', 'API_SERVER_KEY'];
export const BRIDGE_SECRETS = Object.fromEntries(SECRET_NAMES.map((name) => [name, SECRET]));

/** A home with `config`, `serve` on it, and the owner's view of its jobs, which looks after none of them. */
export async function openHome(config, env = {}) {
  const home = writeHome(scratch(), config);
  const owner = new Bridge(locateHome(home));
  const join = async () => {
    const client = await connect(home, { env });
    onTestFinished(() => client.close());
    return client;
  };
  return {
    home,
    owner,
    join,
    client: await join(),
    stored: (id) => readJob(owner, id),
    answer: async (id, decision) => answerRequest(owner, await requestOf(owner, readJob(owner, id)), decision),
  };
}

/** The same, with the fake Codex and one workspace. `signals` is a folder outside it, for HOLD files and traces. */
export async function fakeCodexHome({ files = {}, policy = {}, codex = {}, config = {}, env = {} } = {}) {
  const workspace = scratch(files);
  const signals = scratch();
  const settings = { binary: FAKE_CODEX, workspaces: [{ path: workspace, ...policy }], ...codex };
  const opened = await openHome({ codex: settings, ...config }, env);
  const submit = async (prompt, args = {}) =>
    (await opened.client.call('codex_submit_task', { prompt, workspace, ...args })).job_id;
  return {
    ...opened,
    workspace,
    signals,
    submit,
    async write(prompt, args = {}) {
      const id = await submit(prompt, { mode: 'workspace-write', ...args });
      await opened.answer(id, 'approved');
      return id;
    },
    result: (job_id, args = {}) => opened.client.call('codex_task_result', { job_id, wait_seconds: 60, ...args }),
    /** Script steps that stop the job until `release`; `reached` waits for it to get there. */
    hold: (name = 'go') => `RUN:touch ${signals}/${name}.reached\nHOLD:${signals}/${name}`,
    reached: (name = 'go') => expect.poll(() => existsSync(`${signals}/${name}.reached`)).toBe(true),
    release: (name = 'go') => writeFileSync(join(signals, name), ''),
  };
}

export async function kill(id) {
  signalProcess(id, 'SIGKILL');
  await gone(id);
}

export function gone(id) {
  return expect.poll(() => isAlive(id)).toBe(false);
}

/** The process whose pid a job's command writes to `file`. */
export async function processIn(file) {
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+\n/);
  const id = identify(Number(readFileSync(file, 'utf8')));
  expect(id).toBeDefined();
  onTestFinished(() => signalProcess(id, 'SIGKILL'));
  return id;
}
