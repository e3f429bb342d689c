import { expect, it } from 'vitest';
import { checkRequestId } from '../../src/core/jobs/input.js';
import { TOOLSETS } from '../../src/toolsets/toolsets.js';

const toolsets = await Promise.all(Object.values(TOOLSETS).map((toolset) => toolset.load()));
const tools = toolsets.flatMap((toolset) => toolset.tools);

function expectBound(tool: string, argument: string, [most, tooMuch], figure: number) {
  const schema = tools.find(({ name }) => name === tool).input.shape[argument];
  expect(schema.safeParse(most).error).toBeUndefined();
  expect(schema.safeParse(tooMuch).error?.issues[0].message).toMatch(new RegExp(`\\b${figure}\\b`));
}

it.each([
  ['codex_task_result', 'max_chars', 24_000],
  ['bridge_audit_recent', 'limit', 500],
  ['bridge_context_recent', 'limit', 100],
  ['hermes_usage_export', 'limit', 1000],
  ['hermes_usage_summary', 'limit', 1000],
  ['hermes_search_files', 'limit', 1000],
  ['hermes_session_search', 'limit', 50],
  ['hermes_operator_audit_tail', 'limit', 60],
  ['query_local_results', 'limit', 100],
  ['gateway_list', 'limit', 100],
])('%s takes a %s of %i, and names that when given more', (tool, argument, most) => {
  expectBound(tool, argument, [most, most + 1], most);
});

it('takes a list of 100 names in an operator tool', () => {
  expectBound('hermes_env_status', 'keys', [Array(100).fill('A'), Array(101).fill('A')], 100);
});

it('takes a request id of 128 characters', () => {
  expect(() => checkRequestId('r'.repeat(128))).not.toThrow();
  expect(() => checkRequestId('r'.repeat(129))).toThrow(
    expect.objectContaining({ action: expect.stringContaining('1 to 128') }),
  );
});
