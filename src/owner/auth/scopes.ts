// `hermes:NAME` stands for one toolset, and `hermes` for all that the server offers.
import type { ToolsetName } from '../../core/base/config/schema.js';

export const EVERY_TOOLSET = 'hermes';

export function scopeOf(toolset: ToolsetName): string {
  return `${EVERY_TOOLSET}:${toolset}`;
}

/** The toolsets among `offered` that the scope names. */
export function toolsetsIn(scope: string, offered: readonly ToolsetName[]): ToolsetName[] {
  const words = scope.split(' ');
  return offered.filter((name) => words.includes(EVERY_TOOLSET) || words.includes(scopeOf(name)));
}

/** A scope with no `hermes:NAME` word, such as a plain `openid`, asks for every toolset on offer. */
export function toolsetsAskedFor(scope: string, offered: readonly ToolsetName[]): ToolsetName[] {
  const particular = scope.split(' ').some((word) => word.startsWith(`${EVERY_TOOLSET}:`));
  return particular ? toolsetsIn(scope, offered) : [...offered];
}
