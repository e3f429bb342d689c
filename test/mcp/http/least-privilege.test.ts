import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { auditEvents, toolCalls } from '../../support/bridge.js';
import { ROOT } from '../../support/cli.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { startFakeHermes } from '../../support/fake-hermes.js';
import { httpClient, startHttp } from '../../support/http.js';
import { Visitor } from '../../support/oauth.js';
import { OPENCODE_MODEL } from '../../support/opencode.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, serve } from '../../support/setups.js';
import { oauthHome } from '../oauth/support.js';

const { tools: CORE } = JSON.parse(readFileSync(join(ROOT, 'manifests/tools-33.json'), 'utf8'));
const TOKEN = 'a-long-enough-token';
const SECRET = 'private to alice';

/** Each argument that names somebody's work. */
const ID_ARGUMENTS = ['context_id', 'run_id', 'session_id', 'job_id', 'resume_job_id'];

/** It only has to leave a finished job with a session. */
function standInOpenCode() {
  const event = JSON.stringify({ type: 'step_finish', part: { reason: 'stop' } });
  const script = `#!/bin/sh\nif [ "$1" = --version ]; then echo 1.19.5; else cat > /dev/null; echo '${event}'; fi\n`;
  const binary = join(scratch({ opencode: script }), 'opencode');
  chmodSync(binary, 0o755);
  return binary;
}

describe("one client's work", () => {
  const workspace = scratch({ 'a.txt': 'shared' });
  let home, hermes, alice, bob, holder, asker, made;

  beforeAll(async () => {
    const model = await startScriptedModel();
    closeLater(model.close);
    hermes = await startFakeHermes({ autoComplete: SECRET });
    closeLater(hermes.stop);
    const folder = scratch({ 'hermes/.env': `API_SERVER_KEY=${hermes.key}\n` });
    const owner = oauthHome({
      api_url: hermes.url,
      hermes_env: join(folder, 'hermes/.env'),
      codex: { binary: CODEX, workspaces: [{ path: workspace }] },
      opencode: {
        enabled: true,
        binary: standInOpenCode(),
        version_timeout_seconds: 120,
        execution: { enabled: true, allowed_workspaces: [workspace], allowed_models: [OPENCODE_MODEL] },
      },
      hands: { enabled: true, workspaces: [{ name: 'shared', path: workspace }] },
      auth: { token: TOKEN },
    });
    home = owner.home;
    const { port, close } = await startHttp(home, { env: writeCodexConfig(folder, model.url) });
    closeLater(close);
    const signIn = async (toolsets = undefined) => {
      const visitor = new Visitor(port);
      const { access_token } = await visitor.signIn(owner.password, { toolsets });
      return { ...toolCalls(httpClient(port, access_token)), id: visitor.id };
    };
    [alice, bob, asker] = [await signIn(), await signIn(), await signIn(['ask'])];
    holder = toolCalls(httpClient(port, TOKEN));

    const { context_id } = await alice.call('bridge_context_create', { label: SECRET });
    const task = { prompt: `SAY:${SECRET}`, request_id: 'first', context_id, wait_seconds: 60 };
    const { run_id } = await alice.call('hermes_submit_task', task);
    const { session_id } = await alice.call('hermes_task_status', { run_id, wait_seconds: 60 });
    const { job_id } = await alice.call('codex_submit_task', { ...task, workspace });
    const asked = await alice.call('ask_hermes', { prompt: SECRET });
    await alice.call('get_job', { job_id: asked.job_id, wait_seconds: 60 });
    await alice.call('hands_read', { workspace: 'shared', path: 'a.txt' });
    const opencode = await alice.call('opencode_submit_task', { ...task, workspace });
    expect(opencode).toMatchObject({ status: 'completed', session_id: expect.any(String) });
    made = {
      context_id,
      run_id,
      session_id,
      job_id,
      asked: asked.job_id,
      opencode_job_id: opencode.job_id,
      opencode_session_id: opencode.session_id,
    };
  });

  const uses = CORE.flatMap(({ name, inputSchema }) =>
    ID_ARGUMENTS.filter((key) => key in inputSchema.properties).map((key) => [name, key]),
  );

  it.each([...uses, ['get_job', 'job_id']])(
    'is to another client as if it did not exist: %s with %s',
    async (name, key) => {
      const kind = name.startsWith('opencode_') ? `opencode_${key}` : key.replace('resume_', '');
      const id = name === 'get_job' ? made.asked : made[kind];
      const unknown = id.replace(/.{4}$/, (end) => (end === '0000' ? '1111' : '0000'));
      const refusalOf = async (client, value) => {
        const { code, message } = await client.refusal(name, {
          prompt: 'go',
          request_id: 'probe',
          workspace,
          [key]: value,
        });
        return { code, message: message.replace(value, 'ID') };
      };
      const expected = await refusalOf(alice, unknown);
      expect(expected.code).not.toBe('invalid_argument');
      for (const other of [bob, holder]) expect(await refusalOf(other, id)).toEqual(expected);
    },
  );

  const listings = CORE.filter(({ annotations, inputSchema }) => annotations.readOnlyHint && !inputSchema.required).map(
    ({ name }) => name,
  );

  it('is in its own listings, and in none of the others', async () => {
    const seenBy = async (client) => {
      const replies = [];
      for (const name of listings) replies.push(await client.reply(name));
      return [...Object.values(made), SECRET, alice.id].filter((mark) => JSON.stringify(replies).includes(mark));
    };
    expect(await seenBy(alice)).toEqual(
      expect.arrayContaining([made.context_id, made.run_id, made.job_id, made.opencode_job_id, alice.id]),
    );
    expect(await seenBy(bob)).toEqual([]);
    expect(await bob.call('bridge_status')).toMatchObject({
      hermes: { registered_runs: 0 },
      codex: { registered_jobs: 0 },
    });
  });

  it('is seen by the owner, and named in the audit log', async () => {
    expect(await (await serve(home)).call('codex_task_result', { job_id: made.job_id })).toMatchObject({
      status: 'completed',
    });
    const events = auditEvents(home).filter(({ subject }) => subject === made.job_id);
    expect(new Set(events.map(({ client }) => client))).toEqual(new Set([alice.id]));
  });

  it('stops at its grant: no other tool can be called', async () => {
    for (const { name } of CORE.filter((tool) => tool.name !== 'bridge_status')) {
      expect((await asker.refusal(name)).message).toBe('There is no tool of that name.');
    }
    expect(await asker.call('bridge_status')).not.toHaveProperty('local_hands');
  });
});
