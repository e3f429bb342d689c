import { agrees } from '../cli/ask.js';
import { BridgeCommand } from '../cli/command.js';
import { consentFlags, requiredArg } from '../cli/flags.js';
import { formatTable } from '../cli/format.js';
import { printWarning } from '../cli/output.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { hasNothingNew, importLegacy, type LegacyImport, previewImport } from '../owner/legacy/import.js';

export default class Migrate extends BridgeCommand {
  static override summary = 'Import the config, jobs, contexts and audit history of hermes-mcp-bridge 1.2.';
  static override description =
    'It shows what it would import, and asks. It never writes to the old installation, and can be run again.';

  static override examples = ['bridge migrate ~/hermes-mcp-bridge', 'bridge migrate ~/hermes-mcp-bridge --yes'];

  static override args = { folder: requiredArg('The folder that holds its bridge-config.json and state/.') };

  static override flags = consentFlags;

  async run(): Promise<LegacyImport> {
    const { bridge, args, flags } = await this.open(Migrate);
    const preview = previewImport(bridge, args.folder);
    this.show(`${formatPreview(preview)}\n`);
    if (!flags.yes && (hasNothingNew(preview) || flags['dry-run'] || !(await agrees('Import this?', flags)))) {
      this.show(hasNothingNew(preview) ? 'Everything is here already.' : 'Nothing was imported. --yes imports it.');
      return preview;
    }
    const result = importLegacy(bridge, args.folder);
    for (const warning of result.warnings.slice(preview.warnings.length)) printWarning(warning);
    this.show(`Imported. Next, run \`${ownerCommand(bridge.home, 'doctor')}\`.`);
    return result;
  }
}

function formatPreview({ source, home, settings, counts, warnings }: LegacyImport): string {
  const rows = Object.entries(counts).map(([kind, count]) => [
    kind.replace('_', ' '),
    `${count.found}`,
    `${count.new}`,
  ]);
  const sections = [
    `From ${source} into ${home}`,
    formatTable([['', 'FOUND', 'NEW'], ...rows]),
    formatTable([
      ...settings.added.map(({ key, value }) => ['add', key, JSON.stringify(value)]),
      ...settings.kept.map((key) => ['keep', key, 'This home sets it differently.']),
    ]),
    formatTable(warnings.map((warning) => [`Warning: ${warning}`])),
  ];
  return sections.filter(Boolean).join('\n\n');
}
