// Loaded into the built server before its own code, so that a test can set its clock and stand in for the internet.
// Both go through files in the folder that the query of this module's URL names.
import dns from 'node:dns/promises';
import { appendFileSync, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import tls from 'node:tls';
import { fakeNetwork, PUBLIC_ADDRESS } from './network.js';

const folder = new URL(import.meta.url).searchParams.get('folder');
const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));

const realNow = Date.now;
Date.now = () => read('clock') ?? realNow();
// jose checks a token's expiry by `new Date()`, which does not call `Date.now`.
globalThis.Date = new Proxy(Date, {
  construct: (Real, args, target) => Reflect.construct(Real, args.length > 0 ? args : [Date.now()], target),
});

const { dial } = fakeNetwork((url) => read('internet').documents?.[url]);
dns.lookup = async (hostname) => [{ address: read('internet').addresses?.[hostname] ?? PUBLIC_ADDRESS }];
tls.connect = ({ host, servername }) => {
  appendFileSync(join(folder, 'dialled'), `${servername}\n`);
  return dial(host, servername);
};
syncBuiltinESMExports();
