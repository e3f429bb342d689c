import { Flags } from '@oclif/core';
import { printChecks } from '../cli/checks.js';
import { BridgeCommand } from '../cli/command.js';
import { port, repeatable } from '../cli/flags.js';
import { choose } from '../cli/install-guide.js';
import { printNotice } from '../cli/output.js';
import { showPage, showTopic } from '../cli/phone.js';
import { canAsk } from '../cli/prompts.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { newOwnerPassword, ownerPasswordStamp } from '../owner/auth/password.js';
import { DRAFT_AGENT_NAMES } from '../owner/setup/agents.js';
import { CLIENT_NAMES } from '../owner/setup/client.js';
import { type Closing, closeInstall } from '../owner/setup/install/closing.js';
import { type Choices, install } from '../owner/setup/install/install.js';
import { type FoundAgent, type Survey, survey } from '../owner/setup/install/survey.js';

type Installed = Closing & { ok: boolean; config: string; agents: FoundAgent[]; changes: string[] };

export default class Install extends BridgeCommand {
  static override summary = 'Find the agents, choose workspaces and connect clients, step by step.';
  static override description =
    'On a terminal it asks what the flags leave open. A second run changes nothing. ' +
    'Exits 1 if a closing check fails, other than for a Hermes that has yet to be started.';

  static override examples = [
    'bridge install',
    'bridge install --yes --toolsets jobs --workspace ~/code/shop --write',
    'bridge install --yes --workspace ~/code/shop --write',
    'bridge install --yes --connect none --no-manual-approvals',
  ];

  static override flags = {
    yes: Flags.boolean({
      char: 'y',
      summary: 'Ask nothing, and take every offer that no flag declines, but for the page and notices.',
    }),
    toolsets: Flags.string({
      helpValue: 'LIST',
      summary: 'The toolsets that clients get, with commas. Recommended: jobs. Default: as they are, at first core.',
    }),
    agent: Flags.option({ ...repeatable, options: [...DRAFT_AGENT_NAMES, 'none'] })({
      summary: 'Let this agent work in drafts, in place of those that are found.',
    }),
    workspace: Flags.string({ ...repeatable, helpValue: 'DIR', summary: 'A folder that clients may use.' }),
    write: Flags.boolean({
      dependsOn: ['workspace'],
      summary: 'Allow changes to those folders, which you apply or approve.',
    }),
    connect: Flags.option({ ...repeatable, options: [...CLIENT_NAMES, 'none'] as const })({
      summary: 'Connect this client, in place of those that are found.',
    }),
    'hermes-api': Flags.boolean({
      allowNo: true,
      summary: "Switch on Hermes's API server, with a new key if need be.",
    }),
    'hermes-port': Flags.integer({ ...port, summary: 'Switch it on at this port.' }),
    'hermes-home': Flags.string({ helpValue: 'DIR', summary: "Hermes's folder. Default: that of its active profile." }),
    'manual-approvals': Flags.boolean({
      allowNo: true,
      summary: 'Have Hermes ask you before a dangerous command, and wait 15 minutes.',
    }),
    link: Flags.boolean({ allowNo: true, summary: 'Add the `bridge` command to ~/.local/bin.' }),
    'no-page': Flags.boolean({ summary: 'Do not offer the page for your phone.' }),
    'no-notices': Flags.boolean({ summary: 'Do not offer notices through ntfy.' }),
  };

  async run(): Promise<Installed> {
    const { bridge, flags } = await this.open(Install);
    printNotice('Looking for agents and clients…');
    const found = await survey(bridge, flags['hermes-home']);
    const choices = await choose(bridge, found, flags, canAsk() && !flags.yes && !this.jsonEnabled());
    const password = choices.page && ownerPasswordStamp(bridge) === undefined ? newOwnerPassword(bridge) : undefined;
    try {
      return await this.carryOut(bridge, found, choices);
    } finally {
      // Last, so that the checks do not push it off the screen, and also after a failure, since it is shown only once.
      if (choices.topic && choices.topic.url === bridge.config.notify.url) showTopic(choices.topic);
      if (choices.page) showPage(bridge, password);
    }
  }

  private async carryOut(bridge: Bridge, found: Survey, choices: Choices): Promise<Installed> {
    const changes: string[] = [];
    await install(bridge, found, choices, (change) => {
      changes.push(change);
      this.show(change);
    });
    this.show(changes.length > 0 ? '' : 'Nothing was changed.\n');

    const { doctor, next } = await closeInstall(bridge, choices);
    if (!this.jsonEnabled()) printChecks(doctor.checks);
    if (doctor.worst_case) this.show(doctor.worst_case);
    if (next.length > 0) this.show(['', 'Next:', ...next.map((step, index) => `  ${index + 1}. ${step}`)].join('\n'));
    if (!doctor.ok) process.exitCode = 1;
    return { ok: doctor.ok, config: bridge.home.configFile, agents: found.agents, changes, doctor, next };
  }
}
