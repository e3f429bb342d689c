// The part of the machine that every job sees.
import { existsSync, readdirSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { attempt } from '../../base/attempt.js';
import { isWithin } from '../../base/paths.js';

const PROGRAMS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

/**
 * /etc is not shown whole: it holds keys and registry tokens, and a job of root's could read every one. `profile` is
 * left out since it would reset PATH in a login shell.
 */
const SETTINGS = [
  'alternatives ld.so.cache ld.so.conf ld.so.conf.d nsswitch.conf host.conf gai.conf protocols services shells',
  'os-release debian_version lsb-release localtime timezone locale.alias mime.types magic terminfo fonts',
  'ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates crypto-policies',
  'pki/ca-trust pki/java pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf',
  'perl php R chromium.d maven/m2.conf maven/logging',
].flatMap((line) => line.split(' '));
const VERSIONED_SETTINGS = /^(java|python)[-\d]/;

/** Where programs that were installed under /usr keep tokens and sockets. */
export const SYSTEM_SECRETS: string[] = ['/usr/etc/npmrc', '/usr/local/etc', '/usr/local/var'];

export function systemPaths(): string[] {
  const settings = [...SETTINGS, ...readdirSync('/etc').filter((name) => VERSIONED_SETTINGS.test(name))];
  return [...PROGRAMS, ...settings.map((name) => `/etc/${name}`)].filter((path) => existsSync(path));
}

export function isSystemPath(path: string): boolean {
  return [...PROGRAMS, '/etc/alternatives'].some((folder) => isWithin(folder, path));
}

/** Files of /etc that are written for the job. The real ones name other people and machines, and may lack the owner. */
export function ownSettings(home: string): Record<string, string> {
  const [name, uid, gid] = [ownerName(), process.getuid?.(), process.getgid?.()];
  return {
    passwd: `${name}:x:${uid}:${gid}::${home}:/bin/bash\nnobody:x:65534:65534::/nonexistent:/bin/false\n`,
    group: `${name}:x:${gid}:\nnogroup:x:65534:\n`,
    hosts: `127.0.0.1 localhost ${hostname()}\n::1 ip6-localhost\n`,
  };
}

export function ownerName(): string {
  // Containers often run under a number that has no account.
  return attempt(() => userInfo())?.username ?? 'user';
}
