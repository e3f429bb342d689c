import * as z from 'zod';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Config } from '../../core/base/config/schema.js';
import type { BridgeError } from '../../core/base/errors.js';
import type { JsonObject } from '../../core/base/text/json.js';
import type { Warning } from '../../core/jobs/job.js';
import type { Wait } from '../../core/jobs/waiting.js';

export type Annotations = {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint?: boolean;
  openWorldHint: boolean;
};

export const READS: Annotations = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
export const WRITES: Annotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

/** What a handler knows of the call that it serves. */
export type Call = {
  bridge: Bridge;
  /** The name that the client gave itself. */
  caller: string;
  /** The tools that this client was offered. */
  tools: Tool[];
  /** The request's `_meta`. It can hold the user's location, so it is never stored or logged. */
  meta: JsonObject;
  /** A wait that ends `seconds` after the call began, or sooner if the server caps waits or the client gives up. */
  wait(seconds: number): Wait;
  /** Tells the client how the call is getting on. Absent unless the client asked for that and can be sent it. */
  progress?(message: string): void;
};

/** A page that a client with MCP Apps shows beside a tool's result. */
export type Card = { uri: string; name: string; description: string; readHtml(): Promise<string> };

/** One MCP tool. Every transport, the manifests and the tool reference are built from these values. */
export type Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> = {
  name: string;
  /** Written for a model that has read nothing else about the bridge. */
  description: string;
  annotations: Annotations;
  input: Input;
  /** Built lazily, since only the reference and the tests need the schema. */
  output: () => Output;
  handler(args: z.output<Input>, call: Call): z.input<Output> | Promise<z.input<Output>>;
  card?: Card;
  /** Whether the settings enable the tool. If omitted, the tool is always listed. */
  listed?(config: Config): boolean;
  /** Formats the reply's text. Default: the result as JSON. */
  toText?(result: z.input<Output>): string;
  /** Marks a result that reports a failure. */
  isError?(result: z.input<Output>): boolean;
  /** Formats an entry of `warnings`. Default: `{code, message}`. */
  toWarning?(warning: Warning): unknown;
  /** A failure in the shape that a toolset's contract wants. Default: `{ok: false, error: {code, message, ...}}`. */
  toFailure?(error: BridgeError): JsonObject;
};

/** Without `input`, the tool takes no arguments. `annotations` are the hints that differ from the usual ones. */
type Declaration<Input extends z.ZodObject, Output extends z.ZodType> = Omit<
  Tool<Input, Output>,
  'input' | 'annotations'
> & {
  input?: Input;
  annotations?: Partial<Annotations>;
};

/** Declares a tool that changes nothing. The compiler checks the handler against the input and output schemas. */
export function readingTool<Input extends z.ZodObject, Output extends z.ZodType>(
  tool: Declaration<Input, Output>,
): Tool {
  return { input: z.object({}), ...tool, annotations: { ...READS, ...tool.annotations } };
}

/** The same for a tool that starts, stops or changes something. */
export function writingTool<Input extends z.ZodObject, Output extends z.ZodType>(
  tool: Declaration<Input, Output>,
): Tool {
  return { input: z.object({}), ...tool, annotations: { ...WRITES, ...tool.annotations } };
}
