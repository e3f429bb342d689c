// The wrapper around every tool: it checks the arguments, gives all errors one shape, and audits failures.

import type { Bridge } from '../core/base/bridge/bridge.js';
import { steadyMs } from '../core/base/clock.js';
import { BridgeError, debugError, type Layer, toBridgeError } from '../core/base/errors.js';
import { clip } from '../core/base/text/code-points.js';
import type { JsonObject } from '../core/base/text/json.js';
import { type Image, imagesOf } from '../toolsets/declare/image.js';
import type { Call, Tool } from '../toolsets/declare/tool.js';
import { unknownArgumentWarning, withoutBlanks } from './given.js';

export type Session = {
  bridge: Bridge;
  tools: Tool[];
  caller: string;
  meta?: JsonObject;
  maxWaitSeconds?: number;
  signal?: AbortSignal;
  progress?: Call['progress'];
};

export type ToolReply = {
  content: [{ type: 'text'; text: string }, ...Image[]];
  structuredContent: JsonObject;
  isError: boolean;
};

/** A failure in one of these layers means that the call was turned down, not that something broke. */
const REFUSING_LAYERS: Layer[] = ['input', 'config', 'policy', 'jobs'];

export async function replyToCall(name: string, args: unknown, session: Session): Promise<ToolReply> {
  const tool = session.tools.find((candidate) => candidate.name === name);
  const warning = tool && unknownArgumentWarning(tool.input, args);
  const toReply = (result: JsonObject, isError: boolean, prose?: string): ToolReply => {
    const structuredContent = warning ? withWarning(result, tool.toWarning?.(warning) ?? warning) : result;
    const text =
      prose === undefined
        ? JSON.stringify(structuredContent, null, 2)
        : warning
          ? `${prose}\n\n${warning.message}`
          : prose;
    return { content: [{ type: 'text', text }, ...imagesOf(result)], structuredContent, isError };
  };
  try {
    if (!tool) throw new BridgeError('not_found', 'There is no tool of that name.', 'List the tools again.');
    const result = await runTool(tool, args, session);
    return toReply(result, tool.isError?.(result) ?? false, tool.toText?.(result));
  } catch (cause) {
    const error = toBridgeError(cause);
    debugError(error);
    auditFailure(session, tool, error);
    const failure = tool?.toFailure?.(error);
    if (failure) return toReply(failure, true);
    const { code, layer, message, action, trace_id } = error.facts;
    const text = `Error executing tool ${clip(name, 64)}: ${message} ${action} (${code}, ${layer} layer, trace ${trace_id})`;
    return toReply({ ok: false, error: error.facts }, true, text);
  }
}

/** Checks the arguments and runs the tool. CLI commands that wrap a tool call this directly. */
export async function runTool(tool: Tool, args: unknown, session: Session): Promise<JsonObject> {
  const { bridge, tools, caller, meta = {}, maxWaitSeconds = Number.POSITIVE_INFINITY, signal, progress } = session;
  const parsed = tool.input.safeParse(withoutBlanks(tool.input, args));
  if (!parsed.success) {
    const problems = new Set(
      parsed.error.issues.map(({ path, message }) => `${String(path[0] ?? 'arguments')} ${message}`),
    );
    throw new BridgeError('invalid_argument', `${[...problems].join('; ')}.`, 'Correct the arguments and call again.');
  }
  const began = steadyMs();
  if (!tool.annotations.readOnlyHint) await bridge.awaitUnlocked();
  const result = await tool.handler(parsed.data, {
    bridge,
    tools,
    caller,
    meta,
    progress,
    wait: (seconds) => ({ until: began + Math.min(seconds, maxWaitSeconds) * 1000, signal }),
  });
  return result as JsonObject;
}

function withWarning(result: JsonObject, warning: unknown): JsonObject {
  return { ...result, warnings: [warning, ...(Array.isArray(result.warnings) ? result.warnings : [])] };
}

function auditFailure({ bridge, caller }: Session, tool: Tool | undefined, { facts }: BridgeError): void {
  bridge.audit.record({
    component: 'mcp',
    action: 'call',
    subject: tool?.name ?? 'unknown',
    outcome: REFUSING_LAYERS.includes(facts.layer) ? 'refused' : 'error',
    details: { code: facts.code, trace_id: facts.trace_id, caller },
  });
}
