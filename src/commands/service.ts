import { ServiceCommand } from '../cli/service-command.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { launchLine } from '../core/os/launch-line.js';
import type { ServiceDefinition } from '../core/os/service/service.js';
import { readSignIn, requireSignIn } from '../owner/auth/settings.js';

export default class HttpService extends ServiceCommand {
  static override summary = 'Keep `bridge serve --http` running in the background.';
  static override examples = ['bridge service install', 'bridge service start', 'bridge service logs'];

  protected readonly serviceName = 'http';

  protected define(bridge: Bridge): ServiceDefinition {
    // Ignore a token in this shell's environment, since the service will not have it.
    requireSignIn(readSignIn(bridge, bridge.config.toolsets, ''), 'auth.token_file');
    return { description: 'Hermes bridge: MCP over HTTP', launch: launchLine(bridge.home, 'serve', '--http') };
  }
}
