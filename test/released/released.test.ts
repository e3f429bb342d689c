// Programs written against a released version keep working, and what it stored still opens.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { describe, expect, it } from 'vitest';
import { AGENTS } from '../../src/toolsets/agents.js';
import { ROOT } from '../support/cli.js';
import { query } from '../support/processes.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/setups.js';
import { commandContract } from './commands.js';
import { runJson } from './use-home.js';

const RELEASED = join(ROOT, 'test/fixtures/released');

const read = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** Where `now` no longer holds what `then` did. Keys and list members may be added, and wording may change. */
function lost(then, now, path = '') {
  if (typeof then !== 'object' || then === null) return then === now ? [] : [path];
  if (Array.isArray(then)) {
    const kept = (item) => Array.isArray(now) && now.some((other) => lost(item, other).length === 0);
    return then.flatMap((item, index) => (kept(item) ? [] : [`${path}[${item?.name ?? index}]`]));
  }
  const isWording = (key) => key === 'description' && typeof then[key] === 'string';
  return Object.keys(then).flatMap((key) => (isWording(key) ? [] : lost(then[key], now?.[key], `${path}.${key}`)));
}

/**
 * A released tool, with the corrections that break no caller. An optional argument lists one type, and the server takes
 * null for it all the same (test/mcp/arguments.test.ts). Creating a context destroys nothing and reaches nothing outside.
 */
function corrected(tool) {
  const { properties, required = [] } = tool.inputSchema;
  for (const [name, { anyOf, ...argument }] of Object.entries(properties)) {
    if (required.includes(name)) continue;
    if (argument.default === null) delete argument.default;
    properties[name] = { ...argument, ...(anyOf?.[0] ?? { type: [argument.type].flat()[0] }) };
  }
  if (tool.name === 'bridge_context_create') {
    Object.assign(tool.annotations, { destructiveHint: false, openWorldHint: false });
  }
  return tool;
}

it('notices a dropped field, a changed default and a dropped member', () => {
  const then = { gone: 1, limit: { default: 5, description: 'old' }, choices: ['a', 'b'] };
  const now = { added: 1, limit: { default: 6, description: 'new' }, choices: ['c', 'a'] };
  expect(lost(then, now)).toEqual(['.gone', '.limit.default', '.choices[1]']);
});

describe.each(readdirSync(RELEASED))('version %s', (version) => {
  const folder = join(RELEASED, version);

  it.each(readdirSync(folder).filter((name) => /^(tool|config)/.test(name)))('still has all of %s', (name) => {
    const [then, now] = [read(folder, name), read(ROOT, 'manifests', name)];
    expect(lost(then.tools ? { tools: then.tools.map(corrected) } : then, now)).toEqual([]);
    for (const { name: tool, inputSchema } of then.tools ?? []) {
      expect(now.tools.find(({ name }) => name === tool).inputSchema.required, tool).toEqual(inputSchema.required);
    }
  });

  it('still has every command and flag, and needs no new one', () => {
    const [then, now] = [read(folder, 'commands.json'), commandContract()];
    const needed = ({ args, flags }) => [...args, ...Object.values(flags)].filter(({ required }) => required).length;
    // Since owners can add agents, these commands check the name themselves, and take every registered one.
    for (const id of ['jobs:list', 'jobs:prune']) now[id].flags.agent.options ??= Object.keys(AGENTS);
    expect(lost(then, now)).toEqual([]);
    for (const [id, command] of Object.entries(then)) expect(needed(now[id]), id).toBe(needed(command));
  });

  it('has a home that still gives the same answers, and runs no retry again', async () => {
    const home = scratch();
    await extract({ file: join(folder, 'home.tar.gz'), cwd: home, chmod: true, processUmask: 0o077 });
    const { tools, commands } = read(folder, 'replies.json');
    const bridge = await serve(home, { env: { HOME: scratch() } });

    for (const { name, args, result } of tools) expect(await bridge.call(name, args), name).toMatchObject(result);
    for (const { args, result } of commands)
      expect(runJson(home, args, scratch()), args.join(' ')).toMatchObject(result);
  });

  it('has records of changes that can still be undone and redone', async () => {
    const [home, workspace] = [scratch(), scratch()];
    await extract({ file: join(folder, 'home.tar.gz'), cwd: home, chmod: true, processUmask: 0o077 });
    const records = join(home, 'state/changes/records');
    const [wrote, removed] = readdirSync(records).sort();
    // The workspace of that time is gone, so the unpacked copy is pointed at a new one.
    for (const id of [wrote, removed]) {
      const file = join(records, id, 'before/snapshot.json');
      writeFileSync(file, JSON.stringify({ ...read(file), workspace }));
    }
    const undo = (...args) => runJson(home, ['jobs', 'undo', ...args, '--yes'], scratch());
    expect(undo(removed)).toMatchObject({ applied: true, partial: false });
    expect(readFileSync(join(workspace, 'new.txt'), 'utf8')).toBe('new\n');
    undo(wrote, 'new.txt');
    expect(existsSync(join(workspace, 'new.txt'))).toBe(false);
    undo(wrote, '--redo');
    expect(readFileSync(join(workspace, 'new.txt'), 'utf8')).toBe('new\n');
  });

  // Drafts came after 0.1.0.
  if (version === '0.1.0') return;

  it('has a waiting draft that can still be read, applied and undone', async () => {
    const { workspace: gone, task, summary, diff, before, after } = read(folder, 'draft.json');
    const [home, workspace] = [scratch(), scratch(before)];
    await extract({ file: join(folder, 'draft-home.tar.gz'), cwd: home, chmod: true, processUmask: 0o077 });
    for (const name of readdirSync(home, { recursive: true }).filter((path) => path.endsWith('.json'))) {
      writeFileSync(join(home, name), readFileSync(join(home, name), 'utf8').replaceAll(gone, workspace));
    }
    // Its age would have made it expire.
    query(home, `UPDATE jobs SET workspace = '${workspace}', finished = unixepoch()`);
    const { job_id } = summary;
    const bridge = await serve(home, { env: { HOME: scratch() } });
    expect(await bridge.call('job_start', task)).toMatchObject({ ...summary, replayed: true });
    expect((await bridge.call('job_get', { job_id, view: 'diff' })).text).toBe(diff);

    const filesAfter = (action) => {
      runJson(home, ['jobs', action, job_id, '--yes'], scratch());
      return Object.fromEntries(
        readdirSync(workspace).map((name) => [name, readFileSync(join(workspace, name), 'utf8')]),
      );
    };
    expect(filesAfter('apply')).toEqual(after);
    expect(filesAfter('undo')).toEqual(before);
  });
});
