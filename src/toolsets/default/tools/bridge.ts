import * as z from 'zod';
import { recentContexts } from '../../../core/jobs/contexts.js';
import { describeProvenance } from '../../../release/provenance.js';
import { integer } from '../../declare/arguments.js';
import { liveContract } from '../../declare/contract.js';
import { anyObject, boolean, number, numberOrNull, string, stringOrNull } from '../../declare/results.js';
import { readingTool, type Tool } from '../../declare/tool.js';
import { CONTEXTS_NOTE } from './contexts.js';

export const version: Tool = readingTool({
  name: 'bridge_version',
  description: 'Which build of the bridge this is: version, source revision and a digest of its tool list.',
  output: () =>
    z.object({
      ok: boolean,
      version: string,
      release_identifier: string,
      build_provenance: string,
      source_kind: string,
      source_revision: string,
      revision_source: string,
      config_schema_version: z.union([number, string]),
      embedded_config_schema_version: number,
      mcp_discovery_count: number,
      live_tool_count: numberOrNull,
      live_tool_contract_digest: stringOrNull,
    }),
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
