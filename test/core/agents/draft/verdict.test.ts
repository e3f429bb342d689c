import { expect, it } from 'vitest';
import { noteTrouble, strictReader } from '../../../../src/core/agents/draft-verdict.js';

const CONTENT = { observe: (_job, event) => event.text, judge: () => ({ state: 'completed' }) };
const [REFUSAL, FINE] = [{ kind: 'refusal' }, undefined];

it.each([
  ['answers', [FINE], 'Done.', { state: 'completed' }, []],
  ['says nothing', [FINE], ' \n', { state: 'failed', reason: 'no_response_evidence' }, []],
  ['quotes an error', [{ kind: 'status', status: 500 }], 'HTTP 500', { state: 'failed', reason: 'provider_error' }, []],
  ['got past an error', [{ kind: 'error' }, FINE], 'Done.', { state: 'completed' }, []],
  ['was refused', [FINE, REFUSAL], 'I', { state: 'failed', reason: 'model_refused' }, ['model_refused']],
  ['got past refusals', [REFUSAL, REFUSAL, FINE], 'Done.', { state: 'completed' }, ['model_refused']],
])('judges an agent that claims success and %s', (_case, turns, text, ending, warned) => {
  const [job, { observe, judge }] = [{ report: {} }, strictReader(CONTENT)];
  for (const trouble of turns) noteTrouble(job.report, trouble);
  observe(job, { text });
  expect(judge(job, 0)).toMatchObject(ending);
  expect((job.report.warnings ?? []).map(({ code }) => code)).toEqual(warned);
});
