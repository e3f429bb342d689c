import * as z from 'zod';
import { toBridgeError } from '../../core/base/errors.js';
import type { JsonObject } from '../../core/base/text/json.js';
import type { Tool } from './tool.js';

/** One tool for a name that two toolsets share. It returns the fields of both, and fails only if both do. */
export function uniteTools(first: Tool, second: Tool): Tool {
  return {
    ...first,
    description: `${first.description} ${second.description}`,
    output: () => z.union([first.output(), second.output()]),
    async handler(args, call) {
      const outcomes = await Promise.allSettled([first, second].map(async (tool) => tool.handler(args, call)));
      const results = outcomes.flatMap((outcome) =>
        outcome.status === 'fulfilled' ? [outcome.value as JsonObject] : [],
      );
      const failure = outcomes.find((outcome) => outcome.status === 'rejected');
      if (results.length === 0) throw failure?.reason;
      return {
        ...Object.assign({}, ...results),
        ok: !failure && results.every(({ ok }) => ok !== false),
        ...(failure && { error: toBridgeError(failure.reason).facts }),
      };
    },
  };
}
