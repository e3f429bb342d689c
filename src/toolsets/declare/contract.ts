import * as z from 'zod';
import type { JsonObject } from '../../core/base/text/json.js';
import { sha256 } from '../../core/base/text/sha256.js';
import type { LiveContract } from '../../release/provenance.js';
import type { Annotations, Tool } from './tool.js';

export type WireTool = {
  name: string;
  description: string;
  inputSchema: JsonObject;
  outputSchema: JsonObject;
  annotations: Annotations;
  _meta?: JsonObject;
};

type Argument = { type?: string | string[]; anyOf?: Argument[]; default?: unknown };

/** Allows any object, since failures must fit it too. manifests/tool-results.json has the real fields. */
const ANY_RESULT = { type: 'object', additionalProperties: true };

export function toWireTool({ name, description, input, annotations, card }: Tool): WireTool {
  const shown = card && { _meta: { ui: { resourceUri: card.uri } } };
  return { name, description, inputSchema: toInputSchema(input), outputSchema: ANY_RESULT, annotations, ...shown };
}

/** Some clients refuse a list of types, so an optional argument does not list null. The server still takes it. */
export function toInputSchema(input: z.ZodObject): JsonObject {
  const schema = toJsonSchema(input) as { properties: Record<string, Argument>; required?: string[] };
  for (const [name, argument] of Object.entries(schema.properties)) {
    if (!schema.required?.includes(name)) schema.properties[name] = withoutNull(argument);
  }
  return schema;
}

function withoutNull({ type, anyOf, ...rest }: Argument): Argument {
  if (rest.default === null) delete rest.default;
  const choices = anyOf ?? [type].flat().map((one) => ({ type: one }));
  const others = choices.filter((choice) => choice.type !== 'null');
  return { ...(others.length === 1 ? others[0] : { anyOf: others }), ...rest };
}

/** Without `$schema`, which some clients reject, and without ranges, which the descriptions and errors give. */
export function toJsonSchema(schema: z.ZodType): JsonObject {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => {
      delete jsonSchema.minimum;
      delete jsonSchema.maximum;
      delete jsonSchema.propertyNames;
    },
  });
  return rest;
}

/** The text of a manifest. Its SHA-256 is the contract's digest. */
export function formatContract(tools: Tool[]): string {
  return `${JSON.stringify({ tools: tools.map(toWireTool) }, null, 2)}\n`;
}

export function liveContract(tools: Tool[]): LiveContract {
  return { count: tools.length, digest: sha256(formatContract(tools)) };
}
