// What holds for every kind of job, seen by two signed-in clients of the built server. The kinds are in contract-table.ts.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { readJob } from '../../../src/core/jobs/queries.js';
import { isAlive } from '../../../src/core/os/identity.js';
import { AGENTS as REGISTERED } from '../../../src/toolsets/agents.js';
import { oauthHome } from '../../mcp/oauth/support.js';
import { toolCalls, writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { httpClient, startHttp } from '../../support/http.js';
import { describeUnless } from '../../support/needs.js';
import { Visitor } from '../../support/oauth.js';
import { endSupervisors, query } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { kill } from '../jobs/support.js';
import { AGENTS } from './contract-table.js';

const LONG_SECONDS = 600;
/** The shortest runtime limit that every kind of job accepts. */
const SHORT_SECONDS = 5;

it('has an entry for every kind of job that a client can submit', () => {
  // The gateway's jobs only mirror the operations in its ledger, which has tests of its own.
  expect([...Object.keys(AGENTS), 'gateway'].sort()).toEqual(Object.keys(REGISTERED).sort());
});

for (const [name, agent] of Object.entries(AGENTS)) describeUnless(agent.missing, name, () => holdToContract(agent));

function holdToContract(agent) {
  const { tools, says } = agent;
  const user = scratch({ 'project/in.jsonl': '{"n":1}\n', '.ssh/in.jsonl': '{"n":1}\n' });
  const project = join(user, 'project');
  const configFor = (seconds) => agent.config(standIn, [project, '~'], seconds);
  let standIn, home, owner, baseConfig, alice, bob;

  beforeAll(async () => {
    standIn = await agent.standIn();
    const made = oauthHome(configFor(LONG_SECONDS));
    ({ home, bridge: owner } = made);
    baseConfig = JSON.parse(readFileSync(join(home, 'bridge-config.json'), 'utf8'));
    closeLater(() => endSupervisors(home));
    const { port, close } = await startHttp(home, { env: { HOME: user } });
    closeLater(close);
    const signIn = async () =>
      toolCalls(httpClient(port, (await new Visitor(port).signIn(made.password)).access_token));
    [alice, bob] = [await signIn(), await signIn()];
  });

  const countJobs = () => query(home, 'SELECT id FROM jobs').length;

  /** Alice submits a job. `working` waits until the stand-in has it, and `ended` gives its last status. */
  async function submit(seconds = LONG_SECONDS) {
    writeHome(dirname(home), { ...baseConfig, ...configFor(seconds) });
    const before = standIn.starts();
    const task = { ...agent.task(standIn, 'first', project, seconds), request_id: crypto.randomUUID() };
    const named = { [agent.id]: (await alice.call(tools.submit, task))[agent.id] };
    const [{ id }] = query(home, 'SELECT id FROM jobs WHERE request_id = ?', task.request_id);
    const starts = () => standIn.starts() - before;
    const stored = () => readJob(owner, id);
    return {
      id,
      task,
      named,
      starts,
      stored,
      async working(count = 1) {
        await expect.poll(starts).toBe(count);
        await standIn.acknowledged?.();
      },
      async ended() {
        await expect.poll(() => stored().finished).not.toBeNull();
        return alice.call(tools.status, named);
      },
    };
  }

  // One job serves both rules, since a real agent takes seconds to start.
  it('answers a retry with the first job, and hides that job and its request id from another client', async () => {
    const job = await submit();
    await job.working();
    const jobs = countJobs();
    expect(await alice.call(tools.submit, job.task)).toMatchObject(job.named);
    const other = { ...job.task, ...agent.task(standIn, 'other', project, LONG_SECONDS) };
    expect((await alice.refusal(tools.submit, other)).message).toContain('already used with other input');
    for (const tool of [tools.status, tools.cancel].filter(Boolean))
      expect((await bob.refusal(tool, job.named)).code, tool).toBe('not_found');
    if (tools.list) {
      const lists = async (client) => JSON.stringify(await client.call(tools.list)).includes(job.named[agent.id]);
      expect([await lists(alice), await lists(bob)]).toEqual([true, false]);
    }

    standIn.release();
    expect(await job.ended()).toMatchObject(says.completed);
    expect(await alice.call(tools.submit, job.task)).toMatchObject(job.named);
    expect([job.starts(), countJobs()]).toEqual([1, jobs]);

    expect((await bob.call(tools.submit, job.task))[agent.id]).not.toBe(job.named[agent.id]);
    await job.working(2);
    standIn.release();
    await expect.poll(() => query(home, 'SELECT id FROM jobs WHERE finished IS NULL')).toEqual([]);
  });

  if (agent.takesFolder) {
    it('refuses a protected folder inside an allowed one, and stores nothing', async () => {
      const jobs = countJobs();
      const task = { ...agent.task(standIn, 'first', join(user, '.ssh'), LONG_SECONDS), request_id: 'protected' };
      expect((await alice.refusal(tools.submit, task)).code).toBe('policy_denied');
      expect(countJobs()).toBe(jobs);
    });
  }

  it('can be cancelled', async () => {
    const job = await submit();
    await job.working();
    if (tools.cancel) await alice.call(tools.cancel, job.named);
    else expect((await runCli(['jobs', 'cancel', job.id, '--home', home])).exitCode).toBe(0);
    expect(await job.ended()).toMatchObject(says.cancelled);
    expect([job.stored().state, isAlive(job.stored().child)]).toEqual(['cancelled', false]);
  });

  it('is stopped at its deadline, with no client asking', async () => {
    const job = await submit(SHORT_SECONDS);
    expect(await job.ended()).toMatchObject(says.timedOut);
    expect([job.stored().state, isAlive(job.stored().child)]).toEqual(['timed_out', false]);
  });

  it('gets a new supervisor when it loses one, and repeats no work that could have had effects', async () => {
    const expected = agent.afterLostSupervisor ?? { says: says.completed, starts: 1 };
    const job = await submit();
    await job.working();
    await kill(job.stored().supervisor);
    await alice.call(tools.status, job.named);
    expect(job.stored().supervisions).toBe(2);
    await job.working(expected.starts);
    standIn.release();
    expect(await job.ended()).toMatchObject(expected.says);
    expect(job.starts()).toBe(expected.starts);
  });
}
