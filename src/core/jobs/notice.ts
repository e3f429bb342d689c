// What the owner is told of a job. It may end up on a lock screen or at a push service, so it holds no prompt, no
// command and none of an agent's words.
import type { Runtime } from '../base/bridge/runtime.js';
import { jobLink } from '../base/config/owner-link.js';
import { digString } from '../base/text/json.js';
import { maskProse } from '../base/text/mask-prose.js';
import { redactSecrets } from '../base/text/redact.js';
import { escapeControls } from '../base/text/terminal.js';
import { draftIdOf } from './draft-rows.js';
import { fateOf } from './fate.js';
import type { Job, JobState } from './job.js';

export type JobEvent =
  | { event: 'job_ended'; state: JobState; reason: string }
  | { event: 'approval_needed'; approval: 'start' | 'command'; expires_at: number };

/** What a phone shows. */
export type Push = { title: string; message: string; link?: string };

/** `line` is the JSON for the command. `attention` says that the job needs the owner, or has failed. */
export type Notice = { line: string; push: Push; attention: boolean };

const FAILURES: Partial<Record<JobState, string>> = {
  failed: 'has failed',
  timed_out: 'has run out of time',
  unknown: 'has ended with an unknown outcome',
};

/** `job` is as it was before the event. */
export function describeEvent(runtime: Runtime, job: Job, event: JobEvent): Notice {
  const { id, workspace } = job;
  const agent = (draftIdOf(job) && digString(job.spec, 'agent')) || job.agent;
  const fate = fateOf(runtime, job);
  // Only a title that the client gave. Lists fall back on the start of the prompt, which must not leave the machine.
  const given = draftIdOf(job) && digString(job.spec, 'title')?.trim();
  // It was refused if it held a control character. Its direction marks stay, since Arabic and Hebrew need them.
  const title = given ? maskProse(given) : `Job ${id}`;
  const link = jobLink(runtime.settings().notify, id);

  const ended = event.event === 'job_ended' ? event.state : undefined;
  const failure = ended && FAILURES[ended];
  const what = ended ? `has ended: ${ended}` : 'needs your approval';
  const review = fate?.waits ? ' Its draft waits for your review.' : '';
  const message = `The ${agent} job ${id} ${what}.${review}`;
  return {
    line: formatLine({ ...event, job_id: id, agent, workspace, draft: fate?.state, message, title, link }),
    push: { title, message: `The ${agent} job ${failure ?? what}.${review}`, link },
    // The owner has been told of an unknown outcome already, and is the one who resolves it.
    attention: job.state !== 'unknown' && Boolean(!ended || failure || fate?.waits),
  };
}

/** The notice of `bridge notify test`. It links to the page's front. */
export function testNotice(link: string | undefined): Notice {
  const push = { title: 'A test from the bridge', message: 'Notices of your jobs will arrive like this.', link };
  return { line: formatLine({ event: 'test', ...push }), push, attention: true };
}

/** The title has been masked already, as prose. */
function formatLine(facts: object): string {
  const mask = (key: string, value: unknown): unknown =>
    typeof value === 'string' && key !== 'title' ? redactSecrets(value) : value;
  return `${escapeControls(JSON.stringify(facts, mask))}\n`;
}
