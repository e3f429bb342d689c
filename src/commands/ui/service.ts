import { ServiceCommand } from '../../cli/service-command.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { ServiceDefinition } from '../../core/os/service/service.js';
import { definePageService, PAGE_SERVICE } from '../../owner/page/service.js';

export default class UiService extends ServiceCommand {
  static override summary = 'Keep your page running in the background.';
  static override examples = ['bridge ui service install', 'bridge ui service start', 'bridge ui service logs'];

  protected readonly serviceName = PAGE_SERVICE;

  protected define(bridge: Bridge): ServiceDefinition {
    return definePageService(bridge);
  }
}
