import { resolve } from 'node:path';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { parseConfig } from '../../../core/base/config/load.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { type Change, editConfig, previewConfig } from '../../../core/os/edit-config.js';
import { type PeerPolicy, policySchema } from '../common/contract.js';
import { gatewayFile, makeGatewayFolder } from '../common/files.js';
import { formatPairing, parsePairing, pinnedCertificate } from '../common/pairing.js';
import { Link } from './link.js';
import { stopDaemon } from './remote.js';

export type JoinOptions = { url?: string; ssh?: string; caFile?: string };

export type Joined = { device: string; url: string; ssh: string | null; pinned: string | null; policy: PeerPolicy };

/** Pairs this machine. Nothing is saved until the broker has shown the right certificate and accepted the token. */
export async function joinBroker(bridge: Bridge, text: string, options: JoinOptions): Promise<Joined> {
  const { home } = bridge;
  const pairing = parsePairing(text);
  const url = options.url ?? pairing.url;
  const changes = changesFor(bridge, { ...options, url });
  const { client } = parseConfig(previewConfig(home, changes), home.configFile).config.gateway;
  const link = await Link.open(bridge, { ...client, url }, pairing);
  const policy = await link.get('/v1/peer-policy', policySchema).finally(() => link.close());

  await stopDaemon(bridge);
  makeGatewayFolder(home);
  writeSettingsFile(gatewayFile(home, 'pairing'), `${formatPairing(pairing)}\n`);
  editConfig(home, changes);
  const pinned = pinnedCertificate(pairing)?.fingerprint256 ?? null;
  return { device: pairing.device, url, ssh: client.ssh.host ?? null, pinned, policy };
}

function changesFor({ config }: Bridge, { url, ssh, caFile }: JoinOptions): Change[] {
  const changes: Change[] = [
    { key: ['toolsets'], value: [...new Set([...config.toolsets, 'gateway'])] },
    { key: ['gateway', 'client', 'url'], value: url },
    { key: ['gateway', 'client', 'ssh', 'host'], value: ssh },
    { key: ['gateway', 'client', 'ca_file'], value: caFile && resolve(caFile) },
    // Save CODEX_HOME, since Codex does not pass it to its MCP servers, and one of those starts the daemon.
    { key: ['gateway', 'client', 'codex_home'], value: config.gateway.client.codex_home ?? codexHome() },
  ];
  return changes.filter(({ value }) => value !== undefined);
}

function codexHome(): string | undefined {
  return process.env.CODEX_HOME ? resolve(process.env.CODEX_HOME) : undefined;
}
