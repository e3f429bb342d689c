import { ATTACHMENTS_TARGET } from '../draft-attachments.js';
import type { DraftJob } from './job.js';

const FATE_OF_CHANGES = {
  read: 'All changes to the copy are thrown away, so put your findings in your answer.',
  draft:
    "The owner reviews your changes as a diff. Commits arrive only as changed files, and ignored files don't arrive.",
};

/** Tells the agent what it cannot see for itself. */
export function briefingFor(job: DraftJob): string {
  return describeAttachments(job) + describeSandbox(job);
}

function describeAttachments({ spec: { attachments = [] } }: DraftJob): string {
  if (attachments.length === 0) return '';
  const lines = [
    'These files came with this message. They are read-only, and lie outside the workspace:',
    ...attachments.map((path) => `${ATTACHMENTS_TARGET}/${path}`),
  ];
  return `\n\n<attachments>\n${lines.join('\n')}\n</attachments>\n`;
}

/** A follow-up gets no description, since its conversation has one already, unless its copy is a new one. */
function describeSandbox({ spec }: DraftJob): string {
  if (spec.session !== null && !spec.freshCopy) return '';
  const lines = [
    `You work in a sandbox, in a ${spec.session === null ? 'private' : 'fresh'} copy of the workspace without its secret files.`,
    FATE_OF_CHANGES[spec.mode],
    'Large ignored folders such as node_modules may be mount points: `rm -rf` empties one, and then exits 1.',
    `Hosts that you can reach, through the HTTP proxy: ${spec.allowedHosts.join(', ') || 'none'}.`,
    'If you need another, name it in your answer. The owner can allow it with `bridge workspace allow`.',
  ];
  return `\n\n<sandbox>\n${lines.join('\n')}\n</sandbox>\n`;
}
