// job_options and job_start with a second agent, the real OpenCode, whose owner has many models.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { describeNeeding } from '../../support/needs.js';
import { serve } from '../../support/setups.js';
import { withDrafts } from './support.js';

describeNeeding(DRAFT_NEEDS, 'an agent that is not the default', () => {
  it('is offered with 40 of its models, works on the one that is named, and is no job of the Codex tools', async () => {
    const owner = await withDrafts({ agents: ['codex', 'opencode'], config: { toolsets: ['core', 'jobs'] } });
    const file = join(owner.env.XDG_CONFIG_HOME, 'opencode/opencode.json');
    const settings = JSON.parse(readFileSync(file, 'utf8'));
    const { models } = settings.provider.scripted;
    for (let count = 1; count < 45; count++) models[`model-${count}`] = models.scripted;
    writeFileSync(file, JSON.stringify(settings));
    const client = await serve(owner.home, { env: owner.env });

    const [, offered] = (await client.call('job_options')).agents;
    expect(offered).toMatchObject({ name: 'opencode', models: { length: 40 }, more_models: 5 });

    const asked = { agent: 'opencode', model: offered.models[1] };
    const { job_id } = await client.call('job_start', { ...asked, prompt: 'RUN:echo seen-$((6*7))', wait_seconds: 60 });
    const steps = await client.call('job_get', { job_id, view: 'steps', wait_seconds: 60 });
    expect(steps).toMatchObject({ state: 'completed', text: expect.stringContaining('│ seen-42') });
    expect(await client.call('job_get', { job_id })).toMatchObject({ ...asked, draft: { state: 'no_changes' } });
    expect((await client.refusal('codex_task_status', { job_id })).code).toBe('not_found');
    expect((await client.call('codex_recent_tasks')).jobs).toEqual([]);
  });
});
