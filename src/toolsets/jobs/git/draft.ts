// A job can write anything into its copy's `.git`, so git never runs there. The bridge's own record answers what it can.

import type { DraftJob } from '../../../core/agents/drafts/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { showName } from '../../../core/base/text/git-patch.js';
import { isLive } from '../../../core/jobs/job.js';
import { changesOf } from '../../../core/jobs/job-changes.js';
import type { Reading } from '../files/reading.js';
import { readTextPage } from '../pages.js';
import { NO_CHANGES } from './diff.js';
import type { GitQuestion } from './read.js';

export function readDraftGit(bridge: Bridge, job: DraftJob, { what, revision, path }: GitQuestion): Reading {
  if (!['status', 'diff'].includes(what) || revision !== null || path !== null) {
    const message =
      "A draft's own git is untrusted, so job_id goes only with status or diff, without revision and path.";
    const action = "Leave job_id out for the workspace's history, or ask the agent in a follow_up.";
    throw new BridgeError('invalid_argument', message, action);
  }
  if (isLive(job)) {
    const action = 'Wait with job_get, or look at its files with files_read and job_id.';
    throw new BridgeError('busy', "A job's changes are known once it has ended.", action);
  }
  const changes = job.spec.mode === 'draft' && changesOf(bridge, job);
  if (!changes) throw new BridgeError('not_found', 'That job has no record of changes.', 'job_get has its outcome.');
  if (what === 'status') {
    const lines = changes.files.flatMap((file) => (file.protected ? [] : `${file.change} ${showName(file.path)}`));
    const more = changes.files_truncated && { more: 'The list is cut. The diff has more.' };
    return { text: lines.join('\n') || NO_CHANGES, ...more };
  }
  const { text, next_offset } = readTextPage(bridge, job, 'diff', 0);
  const more = next_offset !== null && { more: `Go on with job_get, view "diff" and offset ${next_offset}.` };
  // The record names the protected files that the job wrote, in notes above the patch.
  const patch = text.replace(/(?<=^|\n)# .*; its content is protected\n/g, '');
  return { text: patch || NO_CHANGES, ...more };
}
