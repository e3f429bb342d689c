import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { attempt } from '../../../src/core/base/attempt.js';
import { OFFERED_TOOLS } from '../../../src/toolsets/worker/inspect/names.js';
import { answerAll, CLASSIFIED, inspect } from '../../support/batch-model.js';
import { auditEvents } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { HERMES, hermesMissing } from '../../support/hermes.js';
import { describeUnless } from '../../support/needs.js';
import { isRunning, killSupervisor } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { hermesPid, never, numbered, readLines, withWorker } from './support.js';

const KEY = 'the-model-key-0123456789';
const ALL = Array.from({ length: 200 }, (_, n) => n);

const alwaysWrong = (n) => n % 50 === 7;
const wrongInGroup = (n) => n % 40 === 3;
const unsure = (n) => n % 10 === 9;
const PROSE_GROUP = 20;
const CRASH_GROUP = 100;

/** A `hermes` that runs the real one after `sed` has edited its settings. */
function editedHermes(edit: string) {
  const script = `#!/bin/sh\nsed -i '${edit}' "$HERMES_HOME/config.yaml"\nexec '${HERMES}' "$@"\n`;
  const file = join(scratch({ hermes: script }), 'hermes');
  chmodSync(file, 0o755);
  return file;
}

/** Hermes itself, where `hermesPid` gives the sandbox around it. */
function daemonPid(jobFolder: string) {
  const read = (pid, name) => attempt(() => readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';
  const isIt = (pid) =>
    read(pid, 'environ').includes(`HERMES_HOME=${jobFolder}`) && read(pid, 'cmdline').includes('gateway');
  return Number(readdirSync('/proc').find((pid) => /^\d+$/.test(pid) && isIt(pid)));
}

describeUnless(hermesMissing, 'a batch on the real Hermes', () => {
  describe('of 200 records, whose supervisor is killed half-way', () => {
    const outside = scratch({ 'beyond.txt': 'beyond the roots' });
    const proof = join(outside, 'terminal-ran');
    const steps = [
      inspect('read_text_excerpt', { path: 'notes.txt' }),
      { tool: { name: 'terminal' }, args: { command: `touch ${proof}` } },
      inspect('read_text_excerpt', { path: 'link.txt' }),
      inspect('search_text', { query: 'the roots' }),
    ];
    let crashed = false;
    let setup;
    let summary;
    let firstHermes;

    function script(call) {
      const first = call.records[0].record.n;
      if (first === 0 && call.toolResults.length < steps.length) return steps[call.toolResults.length];
      if (first === CRASH_GROUP && !crashed) return never();
      if (first === PROSE_GROUP && !call.retry) return { text: 'These all look like sounds to me.' };
      return answerAll(call, ({ n }) => ({
        ...CLASSIFIED,
        category: alwaysWrong(n) || (wrongInGroup(n) && !call.retry) ? 'banana' : n % 2 ? 'audio' : 'texture',
        confidence: unsure(n) ? 0.4 : 0.9,
        own_field: n,
      }));
    }

    // The tests after this one look at what it leaves.
    it('loses its Hermes with its supervisor, and goes on with a new one', async () => {
      const files = { 'in.jsonl': numbered(200), 'notes.txt': 'within the roots' };
      setup = await withWorker({ files, script, worker: { hermes_binary: HERMES }, env: { LMSTUDIO_API_KEY: KEY } });
      symlinkSync(join(outside, 'beyond.txt'), join(setup.root, 'link.txt'));
      const id = await setup.submit();
      const halfWay = () => setup.model.calls.some(({ records }) => records[0].record.n === CRASH_GROUP);
      await expect.poll(halfWay, { timeout: 200_000 }).toBe(true);
      const folder = join(setup.home, 'state/worker', id);
      const pid = daemonPid(folder);
      firstHermes = {
        starter: hermesPid(setup.home, id),
        sees: [HERMES, setup.root, join(setup.home, 'state/bridge.sqlite3')].map((path) =>
          existsSync(`/proc/${pid}/root${realpathSync(path)}`),
        ),
        network: readlinkSync(`/proc/${pid}/ns/net`),
        status: await setup.bridge.call('get_local_job_status', { job_id: id }),
        process: ['cmdline', 'environ'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8')).join(),
        files: spawnSync('find', [folder, '-type', 'f', '-exec', 'cat', '{}', '+'], { maxBuffer: 1e9 }).stdout,
      };
      crashed = true;
      await killSupervisor(setup.home);
      await expect.poll(() => isRunning(pid)).toBe(false);
      summary = await setup.finish(id);
      expect(hermesPid(setup.home, id)).not.toBe(firstHermes.starter);
    }, 400_000);

    it('reports counts and an estimate on the way', () => {
      expect(firstHermes.status).toMatchObject({
        status: 'running',
        total: 200,
        processed: 98,
        failed_items: 2,
        progress: 0.5,
      });
      expect(firstHermes.status.estimated_seconds_left).toBeGreaterThan(0);
    });

    it('sums up what the script answered', () => {
      expect(summary).toMatchObject({
        status: 'completed',
        progress: 1,
        total: 200,
        processed: 196,
        failed_items: 4,
        high_confidence: 176,
        low_confidence: 20,
        needs_review: 24,
        conflicts: 0,
        categories: { texture: 100, audio: 96 },
      });
    });

    it('exports each record once, with every field of its answer', () => {
      const results = readLines(summary.result_jsonl);
      expect(results.map(({ input }) => input.n)).toEqual(ALL);
      expect(results.map(({ fields }) => fields.own_field)).toEqual(ALL.map((n) => (alwaysWrong(n) ? undefined : n)));
    });

    it('puts the failed and the unsure in the review manifest', () => {
      const review = readLines(summary.review_manifest);
      expect(review.map(({ input }) => input.n)).toEqual(ALL.filter((n) => alwaysWrong(n) || unsure(n)));
      expect(review[0]).toMatchObject({ status: 'failed', line: 8, error: expect.stringContaining('answer/category') });
    });

    it('answers queries to match, page by page', async () => {
      const find = (filters) => setup.bridge.call('query_local_results', { job_id: summary.job_id, ...filters });
      const paths = [];
      for (let offset = 0; offset !== null; ) {
        const page = await find({ offset, limit: 100 });
        expect(JSON.stringify(page, null, 2).length).toBeLessThan(40_000);
        paths.push(...page.results.map(({ source_path }) => source_path));
        offset = page.next_offset;
      }
      const certain = ALL.filter((n) => !alwaysWrong(n) && !unsure(n));
      expect(paths).toEqual([...ALL.filter(alwaysWrong), ...ALL.filter(unsure), ...certain].map((n) => `asset-${n}`));
      expect((await find({ label: 'audio', low_confidence: false })).total).toBe(76);
      expect((await find({ needs_review: true })).total).toBe(24);
      expect((await find({ path_contains: 'SET-19' })).total).toBe(11);
      expect((await find({ function_address: 'asset-19' })).results).toMatchObject([
        { confidence: 0.4, needs_review: true },
      ]);
    });

    it('retries each invalid answer once, alone', () => {
      const retried = setup.model.calls
        .filter(({ retry }) => retry)
        .map(({ records }) => records.map(({ record }) => record.n));
      const invalid = (n) => alwaysWrong(n) || wrongInGroup(n) || (n >= PROSE_GROUP && n < PROSE_GROUP + 5);
      expect(retried).toEqual(ALL.filter(invalid).map((n) => [n]));
    });

    it('sends only the group in flight again, each group in a fresh conversation', () => {
      const groups = setup.model.calls.filter(({ retry, toolResults }) => !retry && toolResults.length === 0);
      const starts = ALL.filter((n) => n % 5 === 0).flatMap((n) => (n === CRASH_GROUP ? [n, n] : n));
      expect(groups.map(({ records }) => records[0].record.n)).toEqual(starts);
      for (const { body } of groups) expect(body.messages.map(({ role }) => role)).toEqual(['system', 'user']);
    });

    it('offers exactly the inspection tools in every request', () => {
      for (const { tools } of setup.model.calls) expect(tools.toSorted()).toEqual(OFFERED_TOOLS.toSorted());
    });

    it('lets the model read in the roots, but not use the terminal or follow a link out', () => {
      const [read, terminal, linked, search] = setup.model.calls[steps.length].toolResults;
      expect(read).toContain('within the roots');
      expect(terminal).toContain("Tool 'terminal' does not exist");
      expect(existsSync(proof)).toBe(false);
      expect(linked).toContain('symbolic link');
      expect(search).toContain('notes.txt');
      expect(JSON.stringify(setup.model.calls)).not.toContain('beyond the roots');
      const inspections = auditEvents(setup.home).filter(({ action }) => action === 'inspect');
      expect(inspections.map(({ outcome }) => outcome)).toEqual(['ok', 'refused', 'ok']);
    });

    it('gives the key to the model, and neither it nor the prompt to the Hermes process', () => {
      expect(setup.model.calls[0].headers.authorization).toBe(`Bearer ${KEY}`);
      expect(firstHermes.process).not.toMatch(new RegExp(`${KEY}|Sort these`));
      expect(firstHermes.files.includes('"tirith_enabled":false')).toBe(true);
      expect(firstHermes.files.includes(KEY)).toBe(false);
    });

    it('runs Hermes in the sandbox, without the inputs, the database or the network', async () => {
      expect(firstHermes.sees).toEqual([true, false, false]);
      expect(firstHermes.network).not.toBe(readlinkSync('/proc/self/ns/net'));
      expect((await runCli(['jobs', 'show', summary.job_id, '--home', setup.home])).stdout).toMatch(/sandbox +yes/);
    });

    it('leaves no Hermes and no private home behind', () => {
      expect(isRunning(hermesPid(setup.home, summary.job_id))).toBe(false);
      expect(readdirSync(dirname(summary.result_jsonl))).toEqual(['results.csv', 'results.jsonl', 'review.jsonl']);
    });

    it('tells the version of Hermes and the recent batches in hermes_health', async () => {
      expect(await setup.bridge.call('hermes_health')).toMatchObject({
        ok: true,
        hermes: { hermes_version: '0.19.0', qwen_ok: true, api_key_present: true },
        database: { recovered_jobs: 1 },
        recent_jobs: [{ job_id: summary.job_id, status: 'completed' }],
      });
    });
  });

  it('sends no record if Hermes offers one more toolset', async () => {
    const hermes_binary = editedHermes('s/"api_server":\\[/&"todo",/');
    const { run, model } = await withWorker({ files: { 'in.jsonl': numbered(1) }, worker: { hermes_binary } });
    expect(await run()).toMatchObject({ status: 'failed', error: expect.stringContaining('must not have (todo)') });
    expect(model.calls).toEqual([]);
  });

  it('fails when Hermes runs without its API server', async () => {
    const hermes_binary = editedHermes('s/"api_server":{"enabled":true[^}]*}}//');
    const { run } = await withWorker({ files: { 'in.jsonl': numbered(1) }, worker: { hermes_binary } });
    expect(await run()).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('did not start its API server'),
    });
  });

  it('passes the self-test only for a model that really calls two tools', async () => {
    const claim = { answer: 'hello', tools_used: ['list', 'read'], confidence: 1, needs_review: false };
    const steps = [inspect('list_workspace_files', {}), inspect('read_text_excerpt', { path: 'a.txt' })];
    const answer = (call) => (call.retry && steps[call.toolResults.length]) || answerAll(call, () => claim);
    // The server is also busy in the middle of the conversation, more often than Hermes itself would try.
    const busy = [503, 429, 502];
    const script = (call) =>
      call.toolResults.length === 1 && busy.length > 0 ? { status: busy.pop(), retryAfter: '1' } : answer(call);
    const { run, model } = await withWorker({ files: { 'a.txt': 'hello' }, script, worker: { hermes_binary: HERMES } });
    expect(await run({ task_type: 'qwen_tool_test', input_paths: ['.'] })).toMatchObject({
      status: 'completed',
      processed: 1,
    });
    expect(model.calls[1].retry).toBe('The model used 0 tools, and the test needs two.');
    expect(model.calls.map(({ toolResults }) => toolResults.length)).toEqual([0, 0, 1, 1, 1, 1, 2]);
  });
});
