import { ToolCommand } from '../cli/tool-command.js';
import { auditRecent } from '../toolsets/default/tools/bridge.js';

export default class AuditRecent extends ToolCommand {
  static override summary = 'Show the newest audit events.';
  static override examples = ['bridge audit-recent', 'bridge audit-recent --json'];

  protected readonly tool = auditRecent;
  protected override readonly list = { key: 'events', columns: ['time', 'component', 'action', 'outcome', 'subject'] };
}
