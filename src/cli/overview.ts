// `bridge --help`, grouped by purpose. oclif's alphabetical list would bury what a new user needs.
import { type Config, Help } from '@oclif/core';

const GROUPS: Record<string, string[]> = {
  'SET UP': ['install', 'connect', 'agents', 'workspace', 'notify', 'config', 'doctor', 'completion'],
  'EVERY DAY': ['run', 'approvals', 'jobs', 'ui', 'worker'],
  'REMOTE CLIENTS AND SERVERS': ['serve', 'tunnel', 'auth', 'service', 'gateway'],
  UPKEEP: ['version', 'upgrade', 'release', 'migrate', 'diagnostics', 'uninstall'],
};

/** Commands kept from hermes-mcp-bridge. The overview only names them, since each has its own `--help`. */
const INHERITED = [
  'status',
  'result',
  'recent',
  'approve',
  'deny',
  'models',
  'model-info',
  'usage',
  'usage-export',
  'audit-recent',
  'codex-approve',
  'codex-deny',
  'codex-doctor',
  'hands-doctor',
  'context-prune-preview',
];

/** Bypasses `printText`, which would escape oclif's colours. That is safe: the overview is only our own text. */
export function printOverview(config: Config): void {
  process.stdout.write(`${new Overview(config).format()}\n`);
}

class Overview extends Help {
  format(): string {
    const usage = 'bridge COMMAND [--home DIR] [--json]\nbridge COMMAND --help\n\nNew here? Run `bridge install`.';
    return [
      this.wrap(`${this.config.pjson.description}.`, 0),
      this.section('USAGE', usage),
      ...Object.entries(GROUPS).map(([title, names]) => this.section(title, this.formatGroup(names))),
      this.section('COMMANDS OF HERMES-MCP-BRIDGE', this.wrap(INHERITED.join(', '))),
    ].join('\n\n');
  }

  private formatGroup(names: string[]): [string, string][] {
    const width = Math.max(...Object.values(GROUPS).flatMap((group) => group.map(({ length }) => length)));
    return names.map((name) => {
      const summary = this.config.findCommand(name)?.summary ?? this.config.findTopic(name)?.description;
      return [name.padEnd(width), String(summary)];
    });
  }
}
