import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { launchLine } from '../../core/os/launch-line.js';
import type { ServiceDefinition } from '../../core/os/service/service.js';
import { ownerPasswordStamp } from '../auth/password.js';

export const PAGE_SERVICE = 'ui';

/** A service cannot make the first password, since its output goes to a log. */
export function definePageService(bridge: Bridge): ServiceDefinition {
  if (ownerPasswordStamp(bridge) === undefined) throw noPassword(bridge.home);
  return { description: "Hermes bridge: the owner's page", launch: launchLine(bridge.home, 'ui') };
}

export function noPassword(home: Home): BridgeError {
  const action = `Make one with \`${ownerCommand(home, 'auth', 'reset-password')}\`.`;
  return new BridgeError('not_configured', 'There is no owner password yet.', action);
}
