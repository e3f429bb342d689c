import type { Bridge } from '../core/base/bridge/bridge.js';
import type { JsonObject } from '../core/base/text/json.js';
import { runTool } from '../mcp/call.js';
import type { Tool } from '../toolsets/declare/tool.js';
import { BridgeCommand } from './command.js';
import { formatFields, formatRows } from './format.js';

/** A command that runs an MCP tool as the owner, and prints its result. */
export abstract class ToolCommand extends BridgeCommand {
  /** Runs the tool and shows its result. By default, each field gets a line. */
  protected async mirror(
    tool: Tool,
    bridge: Bridge,
    args: object = {},
    format: (result: JsonObject) => string = formatFields,
  ): Promise<JsonObject> {
    const result = await runTool(tool, args, { bridge, tools: [tool], caller: 'owner' });
    this.show(format(result));
    return result;
  }

  /** Like `mirror`, for a result with a list under `key`, which is shown as a table of `columns`. */
  protected mirrorList(tool: Tool, bridge: Bridge, key: string, columns: string[]): Promise<JsonObject> {
    return this.mirror(tool, bridge, {}, (result) => formatRows(result[key] as JsonObject[], columns));
  }
}
