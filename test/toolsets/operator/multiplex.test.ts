// The state files are as gateway/status.py of each Hermes writes them. This process stands in for the daemon.
import { describe, expect, it } from 'vitest';
import { inspectProcess } from '../../../src/core/os/identity.js';
import { CHANGES, EVERYTHING, installation } from './support.js';

const LIVE = { pid: process.pid, start_time: inspectProcess(process.pid)?.startTicks, gateway_state: 'running' };
const OLD = { ...LIVE, served_profiles: ['default', 'work'] };
const LATER = { ...OLD, code_version: '0.22.0' };
const STOPPED = { ...LATER, gateway_state: 'stopped' };

function machine(setting, state, more = {}) {
  return installation(EVERYTHING, {
    'hermes/config.yaml': setting === undefined ? 'timezone: UTC\n' : `gateway:\n  multiplex_profiles: ${setting}\n`,
    'hermes/gateway_state.json': JSON.stringify(state),
    ...more,
  });
}

describe("the default profile's gateway", () => {
  const work = { profile: 'work' };

  it.each([
    ['a later Hermes with nothing set', undefined, LATER, true, true],
    ['one that ignores false', false, LATER, true, true],
    ['one that stayed alone', undefined, { ...LATER, served_profiles: [] }, false, false],
    ['one that leaves this profile out', true, { ...LATER, served_profiles: ['default'] }, false, false],
    ['one that is stopped', undefined, STOPPED, true, false],
    ['one that is stopped and told false since', false, STOPPED, false, false],
    ['0.19 when told to', true, OLD, true, true],
    ['0.19 with a list left from earlier', undefined, OLD, false, false],
  ])('of %s', async (_, setting, state, shared, running) => {
    const hermes = machine(setting, state);
    expect((await hermes.call('hermes_gateway_status', work)).gateway_running).toBe(running);
    const { structuredContent: preview } = await hermes.reply('hermes_gateway_restart', work);
    expect(preview.code).toBe(shared ? 'CONFLICT' : undefined);
  });

  it("gives way to the profile's own", async () => {
    const hermes = machine(undefined, STOPPED, { 'hermes/profiles/work/gateway_state.json': JSON.stringify(LIVE) });
    expect((await hermes.call('hermes_gateway_status', work)).gateway_running).toBe(true);
  });

  it('shows each profile its own adapters, and is named after a change of skills', async () => {
    const on = { state: 'connected' };
    const hermes = machine(undefined, { ...LATER, platforms: { api_server: on, slack: on, 'work:telegram': on } });
    const connected = async (profile) =>
      (await hermes.call('hermes_gateway_status', { profile })).adapters.flatMap((one) =>
        one.connected ? one.name : [],
      );
    expect(await connected('work')).toEqual(['telegram', 'api_server']);
    expect(await connected('default')).toEqual(['slack', 'api_server']);
    expect((await hermes.apply('hermes_skill_create', { ...CHANGES.hermes_skill_create, ...work })).note).toContain(
      'restart',
    );
  });
});
