// MCP's own fields of a request, as opposed to a tool's arguments.
import {
  CallToolRequestSchema,
  InitializeRequestSchema,
  PaginatedRequestSchema,
  ReadResourceRequestSchema,
  RequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type * as z from 'zod';
import { clip } from '../core/base/text/code-points.js';
import { isObject } from '../core/base/text/json.js';

/** Limits the recursion. No field that MCP defines is nested this deep. */
const MAX_DEPTH = 8;

const SCHEMAS = new Map<string, z.ZodType>([
  ['initialize', InitializeRequestSchema],
  ['tools/call', CallToolRequestSchema],
  ['tools/list', PaginatedRequestSchema],
  ['prompts/list', PaginatedRequestSchema],
  ['resources/list', PaginatedRequestSchema],
  ['resources/read', ReadResourceRequestSchema],
  ['resources/templates/list', PaginatedRequestSchema],
]);

/** Many clients write null for a field that they leave out. In a tool's arguments, the tool decides what null means. */
export function withoutNulls(value: unknown, depth = 0): unknown {
  if (!isObject(value) || depth === MAX_DEPTH) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(
    given.map(([key, inner]) => [key, key === 'arguments' ? inner : withoutNulls(inner, depth + 1)]),
  );
}

/** One sentence on the first bad parameter, if there is one. The SDK would answer with its validator's whole report. */
export function describeBadParams(method: string, params: unknown): string | undefined {
  const [issue] = (SCHEMAS.get(method) ?? RequestSchema).safeParse({ method, params }).error?.issues ?? [];
  if (!issue) return undefined;
  const expected = issue.code === 'invalid_type' && (issue.expected === 'record' ? 'object' : issue.expected);
  const problem = expected ? `must be of type ${expected}` : 'has a value that MCP does not allow';
  return `Invalid params: ${clip(issue.path.join('.'), 100)} ${problem}.`;
}
