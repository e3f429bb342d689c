import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { withFakeHermes } from '../support/setups.js';

it('gives the owner what each tool gives a client, as JSON and as escaped text', async () => {
  const { bridge, home } = await withFakeHermes({ autoComplete: 'red \x1b[31m text' });
  const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'go', request_id: 'one', wait_seconds: 60 });
  const mirrors = [
    [['result', run_id], 'hermes_task_result', 'red \\x1b[31m text'],
    [['recent'], 'hermes_recent_tasks', run_id],
    [['models'], 'hermes_models', 'hermes-agent'],
    [['model-info'], 'hermes_model_info', 'allowed_model_options'],
    [['usage'], 'hermes_usage_summary', '110'],
    [['usage-export'], 'hermes_usage_export', 'completed'],
    [['hands-doctor'], 'hands_health', 'disabled'],
  ];
  for (const [words, tool, shown] of mirrors) {
    const [json, text] = await Promise.all([
      runCli([...words, '--home', home, '--json']),
      runCli([...words, '--home', home]),
    ]);
    expect(json.json()).toEqual(await bridge.call(tool, words.includes(run_id) ? { run_id } : {}));
    expect(text.stdout.replace('\\u001b', '\\x1b')).toContain(shown);
  }
  expect((await runCli(['status', run_id.slice(0, 10), '--home', home])).stdout).toMatch(/^status +completed$/m);
  expect((await runCli(['audit-recent', '--home', home])).stdout).toMatch(/hermes +finish/);
});
