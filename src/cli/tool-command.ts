import type { Bridge } from '../core/base/bridge/bridge.js';
import type { JsonObject } from '../core/base/text/json.js';
import { runTool } from '../mcp/call.js';
import type { Tool } from '../toolsets/declare/tool.js';
import { BridgeCommand } from './command.js';
import { formatFields, formatRows } from './format.js';

/** A command that runs an MCP tool as the owner, and prints its result. */
export abstract class ToolCommand extends BridgeCommand {
  protected abstract readonly tool: Tool;
  /** For a result that holds a list: its key, and the columns of its table. Otherwise each field gets a line. */
  protected readonly list?: { key: string; columns: string[] };

  async run(): Promise<object> {
    const { bridge } = await this.open(ToolCommand);
    return this.mirror(bridge, {});
  }

  protected async mirror(bridge: Bridge, args: object): Promise<JsonObject> {
    const result = await runTool(this.tool, args, { bridge, tools: [this.tool], caller: 'owner' });
    this.show(this.format(result));
    return result;
  }

  protected format(result: JsonObject): string {
    return this.list ? formatRows(result[this.list.key] as JsonObject[], this.list.columns) : formatFields(result);
  }
}
