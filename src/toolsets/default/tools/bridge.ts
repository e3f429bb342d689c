import * as z from 'zod';
import { recentContexts } from '../../../core/jobs/contexts.js';
import { describeProvenance, provenanceSchema } from '../../../release/provenance.js';
import { integer } from '../../declare/arguments.js';
import { liveContract } from '../../declare/contract.js';
import { anyObject, boolean, string } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';
import { CONTEXTS_NOTE } from './contexts.js';

export const version: Tool = readingTool({
  name: 'bridge_version',
  description: 'Which build of the bridge this is: version, source revision and a digest of its tool list.',
  output: () => provenanceSchema,
  handler: (_args, { bridge, tools }) => describeProvenance(bridge.home, liveContract(tools)),
});

export const diagnostics: Tool = readingTool({
  name: 'bridge_diagnostics',
  description:
    'Checks Hermes, Codex and file access in one call, with the cause and remedy of each failure. Use it when a tool fails.',
  output: () => z.object({ hermes: anyObject, codex: anyObject, local_hands: anyObject, contexts: anyObject }),
  async handler(_args, { bridge }) {
    const { diagnose } = await import('../status.js');
    return { ...(await diagnose(bridge)), contexts: { contexts: recentContexts(bridge, 30), note: CONTEXTS_NOTE } };
  },
});

export const status: Tool = readingTool({
  name: 'bridge_status',
  description:
    "The bridge's own state: job counts, config warnings and storage. These come from local records, and do not show that an agent is up.",
  output: () =>
    z.object({ ok: boolean, hermes: anyObject, codex: anyObject, local_hands: anyObject, contexts: anyObject }),
  handler: async (_args, { bridge }) => (await import('../status.js')).bridgeStatus(bridge),
});

export const auditRecent: Tool = readingTool({
  name: 'bridge_audit_recent',
  description:
    'The newest audit events, oldest first: submits, approvals, outcomes and refusals. They hold no prompts or output.',
  input: z.object({ limit: integer([1, 500], 100, 'How many events, 1 to 500. Each is about 400 characters.') }),
  output: () => z.object({ events: z.array(anyObject), truncated: boolean, note: string }),
  handler: ({ limit }, { bridge }) => ({
    ...bridge.audit.recent(limit),
    note: 'From the current audit file only. `truncated` means that only its last megabyte was read.',
  }),
});
