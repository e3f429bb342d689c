import { expect, it } from 'vitest';
import { transcribeClaude } from '../../src/core/agents/claude/transcript.js';
import { transcribeOpenCode } from '../../src/core/agents/opencode/transcript.js';
import { stepReader } from '../../src/core/agents/steps.js';

const DEEP = `{"a":${'['.repeat(200_000)}${']'.repeat(200_000)}}`;

it.each([
  ['Claude Code', transcribeClaude, `{"type":"assistant","message":{"content":[{"name":"Other","input":${DEEP}}]}}`],
  ['OpenCode', transcribeOpenCode, `{"type":"tool_use","part":{"tool":"other","state":{"input":${DEEP}}}}`],
])('shows a deeply nested call by %s as text', (_agent, transcribe, line) => {
  expect(stepReader({ transcribe })(line)).toMatchObject([{ text: expect.stringContaining('{"a":[[[') }]);
});
