import { ERROR_KINDS } from '../core/base/errors.js';
import { toInputSchema, toJsonSchema } from '../toolsets/declare/contract.js';
import type { Tool } from '../toolsets/declare/tool.js';
import { code, describeDefault, describeType, GENERATED_NOTE, propertiesOf, type Schema, table } from './markdown.js';

export type ToolsetTools = { name: string; grants: string; tools: Tool[] };

const INTRODUCTION = `# Tools

${GENERATED_NOTE}

\`bridge serve\` offers the \`core\` toolset. Choose others with \`toolsets\` in the config, or \`serve --toolsets a,b\`. A name
that two toolsets share is listed once, and returns the fields of both.

- Characters are Unicode code points, in every limit and offset.
- \`null\` or \`""\` for an optional argument means that it was not given. Only \`hermes_skill_diff\` takes \`""\` as a
  text: for \`new_string\`, and for \`proposed_content\` on its own. \`"5"\` passes for 5, and \`"true"\` for true.
- An unknown argument is ignored, and any tool's reply then names it first in \`warnings\`, with the code
  \`unknown_argument\`. The operator's warnings are plain sentences.
- A job's id may be the short one that \`bridge jobs list\` prints, such as \`codex_3f9a01bc\`. That goes for \`run_id\` too.
- A call returns within 25 s unless it asks to wait longer (60 s at most), and within 40,000 characters. The exceptions
  are \`hands_read\`, \`hands_list\`, the [long lists](limits.md), and the tools whose description gives a longer
  limit. \`serve --max-wait N\` shortens every wait.
- A result field marked \`?\` may be absent. \`manifests/tool-results.json\` has the full schemas.

## Errors

A failure has \`isError\` set, and \`{ok: false, error: {code, layer, message, action, trace_id}}\` as its structured
content, unless its toolset's page gives another shape. The audit log repeats the trace id. A command prints the same
facts on stderr, or as JSON under \`--json\`, and exits with the code below.

A fault in the request itself is a JSON-RPC error: -32700 for text that is not JSON, -32600 for a malformed or oversized
message, -32601 for an unknown method and -32602 for bad parameters. \`null\` for one of MCP's own optional fields is no
fault. On stdio, a message whose id cannot be read gets a line on stderr and no reply, because tunnel-client shuts down
on a reply without an id.`;

export function formatToolsPage(toolsets: ToolsetTools[]): string {
  const errors = Object.entries(ERROR_KINDS).map(([name, kind]) => [
    code(name),
    kind.layer,
    String(kind.exitCode),
    kind.meaning,
  ]);
  const sections = toolsets.flatMap(({ name, grants, tools }) => [`## ${name}`, grants, ...tools.map(formatTool)]);
  return `${[INTRODUCTION, table(['Code', 'Layer', 'Exit code', 'Meaning'], errors), ...sections].join('\n\n')}\n`;
}

function formatTool(tool: Tool): string {
  const input: Schema = toInputSchema(tool.input);
  const output: Schema = toJsonSchema(tool.output());
  const rows = propertiesOf(input).map(([name, schema]) => [
    code(name),
    describeType(schema),
    describeDefault(name, schema, input),
    schema.description ?? '',
  ]);
  const returns = (output.anyOf ?? [output]).map(listFields).filter(Boolean).join('; or ');
  return [
    `### ${tool.name}`,
    `${tool.description}${tool.annotations.readOnlyHint ? ' Read-only.' : ''}`,
    ...(rows.length > 0 ? [table(['Argument', 'Type', 'Default', 'Meaning'], rows)] : []),
    ...(returns ? [`Returns ${returns}.`] : []),
  ].join('\n\n');
}

function listFields(shape: Schema): string {
  return propertiesOf(shape)
    .map(([name]) => code(shape.required?.includes(name) ? name : `${name}?`))
    .join(', ');
}
