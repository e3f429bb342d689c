import { Command } from '@oclif/core';

const LEGACY_VERB = /^(key|service)-([a-z]+)$/;

/** Handles words that match no subcommand, so that the verbs of hermes-mcp-bridge's `tunnel.sh` keep working. */
export default class Tunnel extends Command {
  static override summary = "Connect ChatGPT through OpenAI's tunnel-client.";
  static override description = '`key-set`, `service-start` and so on are read as `key set` and `service start`.';
  static override usage = 'tunnel COMMAND';
  static override hidden = true;
  static override strict = false;

  async run(): Promise<void> {
    // Each subcommand parses its own flags.
    this.parsed = true;
    const [verb, ...rest] = this.argv;
    if (verb === undefined) return (await import('../../cli/oclif.js')).runOclif(['tunnel', '--help']);
    const [, noun, action] = LEGACY_VERB.exec(verb) ?? [];
    await (action
      ? this.config.runCommand(`tunnel:${noun}`, [action, ...rest])
      : this.config.runCommand(`tunnel:${verb}`));
  }
}
