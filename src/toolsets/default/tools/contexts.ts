import * as z from 'zod';
import {
  closeContext,
  contextSchema,
  createContext,
  readContext,
  recentContexts,
} from '../../../core/jobs/contexts.js';
import { integer, text } from '../../declare/arguments.js';
import { anyObject, string } from '../../declare/results.js';
import { readingTool, type Tool, writingTool } from '../../declare/tool.js';
import { observeCapacity } from '../contexts/capacity.js';

export const CONTEXTS_NOTE = 'Most recently updated first. No context is ever current: pass context_id each time.';

const byId = z.object({ context_id: text('From bridge_context_create or bridge_context_recent.') });

export const contextTools: Tool[] = [
  writingTool({
    name: 'bridge_context_create',
    description:
      'Starts a named thread of work. Pass its context_id to later submits: Hermes then continues one conversation, and Codex keeps one workspace.',
    annotations: { destructiveHint: false, openWorldHint: false },
    input: z.object({ label: text('A name for people: one line of at most 80 characters.') }),
    output: () => contextSchema.extend({ registry: anyObject }),
    handler: ({ label }, { bridge }) => ({ ...createContext(bridge, label), registry: observeCapacity(bridge) }),
  }),
  readingTool({
    name: 'bridge_context_status',
    description: 'One context, open or closed, with its latest Hermes run and Codex job.',
    input: byId,
    output: () => contextSchema,
    handler: ({ context_id }, { bridge }) => readContext(bridge, context_id),
  }),
  readingTool({
    name: 'bridge_context_recent',
    description: 'Lists contexts, most recently updated first. Use it to pick up work from an earlier chat.',
    input: z.object({ limit: integer([1, 100], 30, 'How many contexts, 1 to 100.') }),
    output: () => z.object({ contexts: z.array(contextSchema), note: string }),
    handler: ({ limit }, { bridge }) => ({ contexts: recentContexts(bridge, limit), note: CONTEXTS_NOTE }),
  }),
  writingTool({
    name: 'bridge_context_close',
    description: 'Closes a context for good, so that it takes no more tasks. It cancels and deletes nothing.',
    input: byId,
    output: () => contextSchema,
    handler: ({ context_id }, { bridge }) => closeContext(bridge, context_id),
  }),
];
