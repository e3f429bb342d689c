import { MIB } from '../../text/sizes.js';
import { absolutePath, flag, integer, lazySection, list, matching, oneOf, path, section } from './fields.js';

const DAY = 86_400;

const port = integer(1, 65_535);
const host = matching(/^[A-Za-z0-9_:][A-Za-z0-9_.:-]{0,252}$/, 'a host name or an IP address');

const httpsUrl = matching(/^https:\/\/[^\s@?#]+$/, 'an https:// address without a user, query or fragment').refine(
  (url) => URL.canParse(url),
  { error: 'must be a valid address' },
);

const a2aUrl = matching(/^http:\/\/127\.0\.0\.1:[1-9]\d{0,4}\/?$/, 'http://127.0.0.1 with a port').refine(
  (url) => URL.canParse(url),
  { error: 'must have a port from 1 to 65535' },
);

const broker = lazySection(() => ({
  host: host.default('127.0.0.1').describe('The address that the broker listens on.'),
  port: port.default(8790).describe('The port that the broker listens on.'),
  public_url: httpsUrl.optional().describe('Where devices reach the broker. Default: its own port on loopback.'),
  tls: oneOf(['own', 'proxy'])
    .default('own')
    .describe('`own` serves the certificate from `gateway init`. `proxy` serves a TLS proxy on loopback.'),
  database_url: matching(/^postgres(ql)?:\/\/\S*$/, 'a postgres:// URL')
    .optional()
    .describe('Keeps the ledger in PostgreSQL. Default: SQLite, in the state folder.'),
  key_file: path().optional().describe('The keys that encrypt the ledger. Default: `state/gateway/broker.keys`.'),
  a2a_url: a2aUrl.optional().describe("Reaches Hermes through A2A at this address. Default: Hermes's Runs API."),
  concurrency: integer(1, 32).default(4).describe('Operations that Hermes works on at once.'),
  flow_limit: integer(1, 10_000)
    .default(5)
    .describe('Operations of one conversation that start within the window. Further ones wait.'),
  flow_window_seconds: integer(1, 3600).default(60).describe('The rolling window of `flow_limit`.'),
  max_unfinished: integer(1, 1000).default(100).describe('Unfinished operations of one device.'),
  artifact_quota_bytes: integer(1024, 1024 * MIB)
    .default(100 * MIB)
    .describe('Uploads that one device may have stored.'),
  payload_ttl_seconds: integer(1, 30 * DAY)
    .default(DAY)
    .describe('How long prompts and uploads are kept.'),
  result_ttl_seconds: integer(1, 365 * DAY)
    .default(7 * DAY)
    .describe('How long results and events are kept.'),
}));

const ssh = lazySection(() => ({
  host: matching(/^([\w.][\w.-]*@)?[\w:][\w.:-]*$/, 'a host, an alias or user@host')
    .optional()
    .describe('Reaches the broker through SSH to this host, alias or user@host. Default: directly.'),
  port: port.optional().describe("The SSH port. Default: what OpenSSH's settings say."),
  identity_file: path().optional().describe("The private key. Default: what OpenSSH's settings say."),
  config_file: path().optional().describe("Replaces OpenSSH's settings files."),
  binary: path().default('ssh').describe('The OpenSSH client: a path, or a name on PATH.'),
}));

const client = lazySection(() => ({
  url: httpsUrl.optional().describe('The broker; with SSH, as the SSH host sees it. `gateway join` sets it.'),
  ca_file: path().optional().describe("The authority that signed a proxy's certificate. Default: Node's own list."),
  ssh: ssh.prefault({}),
  upload_roots: list(absolutePath())
    .default([])
    .describe('Folders whose files may be uploaded, besides the workspaces of Local Hands.'),
  max_upload_bytes: integer(1, 10 * MIB)
    .default(8 * MIB)
    .describe('Largest file that can be uploaded.'),
  inline_wait_seconds: integer(0, 60).default(15).describe('How long `gateway_submit` waits unless it is told.'),
  max_pending: integer(1, 10_000).default(256).describe('Unfinished operations in the inbox.'),
  result_ttl_seconds: integer(1, 365 * DAY)
    .default(30 * DAY)
    .describe('How long the inbox keeps a result.'),
  native_delivery: flag().default(true).describe('Whether a late result queues a pointer in its Codex thread.'),
  codex_home: absolutePath().optional().describe("Codex's home, for late results. Default: Codex's own default."),
}));

export const gatewaySection = section({ broker: broker.prefault({}), client: client.prefault({}) });
