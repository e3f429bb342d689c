import { Flags } from '@oclif/core';
import { BridgeCommand } from '../cli/command.js';
import { printError } from '../cli/output.js';
import { formatVersion, readVersion } from '../cli/version.js';
import type { ErrorFacts } from '../core/base/errors.js';
import {
  describeDamage,
  formatInstalledFiles,
  type InstalledFiles,
  verifyInstalledFiles,
} from '../release/installed-files.js';
import type { Provenance } from '../release/provenance.js';

type Verified = Omit<Provenance, 'ok'> & { ok: boolean; files: InstalledFiles; error: ErrorFacts | null };

export default class Version extends BridgeCommand {
  static override summary = 'Show which build this is.';
  static override description = 'It uses no network and needs no config.';
  static override examples = ['bridge version', 'bridge version --json', 'bridge version --verify'];

  static override flags = {
    verify: Flags.boolean({
      summary: "Compare the installed files with the package's file manifest. Exits 3 if any differ.",
    }),
  };

  async run(): Promise<Provenance | Verified> {
    const { flags } = await this.parse(Version);
    const provenance = await readVersion(flags);
    this.show(formatVersion(provenance));
    if (!flags.verify) return provenance;

    const files = verifyInstalledFiles();
    this.show(`\n${formatInstalledFiles(files)}`);
    const damage = files.intact ? undefined : describeDamage(files);
    if (damage) printError(damage, false);
    return { ...provenance, ok: files.intact, files, error: damage?.facts ?? null };
  }
}
