import { expect, it } from 'vitest';
import { runDemo } from './support/demo.js';
import { DRAFT_NEEDS } from './support/drafts.js';
import { describeNeeding } from './support/needs.js';

async function outputOf(options = {}) {
  const lines = [];
  await runDemo((line) => lines.push(line), options);
  return lines.join('\n');
}

describeNeeding(DRAFT_NEEDS, 'the demo', () => {
  it('applies a part of a draft by the real Codex, and tells the client', async () => {
    expect(await outputOf()).toMatch(
      /model is a script.*job_start: completed.*\+console\.log\('Hello, world'\).*Applied: 1 file.*partly_applied, "I need those notes\."/s,
    );
  });
});

it('the demo for a machine without the sandbox approves, reviews and undoes a write job', async () => {
  expect(await outputOf({ inPlace: true })).toMatch(
    /Approved\..*\+console\.log\('Hello, world'\).*Undone\..*byte for byte/s,
  );
});
