import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { steadyMs } from '../../../core/base/clock.js';
import { BridgeError, debugError, toBridgeError } from '../../../core/base/errors.js';
import { type Address, isLoopback } from '../../../core/os/http/address.js';
import { listen } from '../../../core/os/http/listen.js';
import { gatewayFile } from '../common/files.js';
import { keysInUse, Ledger } from '../ledger/ledger.js';
import { Dispatcher } from './dispatcher.js';
import type { Peer } from './peer.js';
import { brokerApp } from './routes.js';
import { RunsPeer } from './runs-peer.js';

/**
 * Serves and dispatches until `stop`, or until the right to dispatch is lost. It goes on watching unfinished runs after
 * it returns, so the caller must then end the process. `log` gets lines for the owner.
 */
export async function runBroker(bridge: Bridge, stop: AbortSignal, log: (line: string) => void): Promise<void> {
  const address = addressOf(bridge);
  const ledger = await Ledger.open(bridge);
  const stopped = new Promise<undefined>((resolve) => {
    if (stop.aborted) resolve(undefined);
    stop.addEventListener('abort', () => resolve(undefined));
  });
  const lead = await Promise.race([ledger.engine.lead(() => log('Standing by: another broker leads.')), stopped]);
  if (!lead) return;
  // The keys may have been rotated while this broker was on standby, so check them again.
  ledger.keyring.verifyHolds(await keysInUse(ledger.db));

  const onError = reporter(log);
  const peer = await choosePeer(bridge);
  const listener = await listen(brokerApp(ledger, peer, onError), address);
  log(`The broker listens on ${listener.url}, with its ledger in ${ledger.engine.name}.`);
  const lost = await Promise.race([new Dispatcher(ledger, peer, stop, onError).run(), lead.lost]);
  if (lost) throw lost;
  await listener.close();
  await lead.release();
}

function addressOf({ home, config }: Bridge): Address {
  const { host, port, tls } = config.gateway.broker;
  const address = { host, port, setting: 'gateway.broker.host and gateway.broker.port' };
  if (tls === 'own')
    return { ...address, tls: { cert: gatewayFile(home, 'tls.crt'), key: gatewayFile(home, 'tls.key') } };
  if (isLoopback(host)) return address;
  const message = `Behind a proxy the broker speaks plain HTTP, so it may not listen on ${host}.`;
  throw new BridgeError('config_invalid', message, 'Set gateway.broker.host to 127.0.0.1.');
}

async function choosePeer(bridge: Bridge): Promise<Peer> {
  const { a2a_url } = bridge.config.gateway.broker;
  return a2a_url ? new (await import('./a2a-peer.js')).A2aPeer(bridge, a2a_url) : new RunsPeer(bridge);
}

/** Logs errors, but a repeated one only once a minute, since a lasting fault recurs every second. */
function reporter(log: (line: string) => void): (cause: unknown) => void {
  let last = { line: '', at: 0 };
  return (cause) => {
    const error = toBridgeError(cause);
    const line = `${error.message} ${error.action}`;
    if (line === last.line && steadyMs() < last.at + 60_000) return;
    last = { line, at: steadyMs() };
    log(line);
    debugError(error);
  };
}
