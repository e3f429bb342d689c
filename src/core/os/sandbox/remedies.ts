import { shellQuote } from '../../base/text/terminal.js';

/** `setting` gives a value of the kernel's by its sysctl name, or '' if there is none. */
export type Machine = { osRelease: string; container: boolean; setting(name: string): string };

const INSTALLERS: [family: RegExp, command: string][] = [
  [/debian|ubuntu/, 'apt-get install'],
  [/fedora|rhel/, 'dnf install'],
  [/suse/, 'zypper install'],
  [/arch/, 'pacman -S'],
  [/alpine/, 'apk add'],
];

const NAMESPACE_REFUSED = /namespace|uid map|RTM_NEW|Operation not permitted|Permission denied/i;

/** Settings that forbid user namespaces while they are 0, and a value that allows them. */
const SWITCHES = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15_000 };

export function installCommand({ osRelease }: Machine): string {
  const families = osRelease.match(/^ID(_LIKE)?=.*/gm)?.join() ?? '';
  const installer = INSTALLERS.find(([family]) => family.test(families))?.[1];
  return installer ? `Run: sudo ${installer} bubblewrap` : "Install your system's bubblewrap package.";
}

/** The way out, going by what bubblewrap said and by how the machine is set up. */
export function remedyFor(complaint: string, bwrap: string, machine: Machine): string {
  if (!NAMESPACE_REFUSED.test(complaint))
    return `Check that ${bwrap} is a current bubblewrap. ${installCommand(machine)}`;
  if (machine.container) {
    const options = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`);
    return `Start the container with these options, which loosen its own isolation: ${options.join(' ')}`;
  }
  if (machine.setting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    const profile = shellQuote(`abi <abi/4.0>, profile bwrap "${bwrap}" flags=(unconfined) { userns, }`);
    const file = '/etc/apparmor.d/bwrap';
    return `AppArmor needs a profile for bubblewrap. Run: echo ${profile} | sudo tee ${file} && sudo apparmor_parser -r ${file}`;
  }
  const off = Object.entries(SWITCHES).find(([name]) => machine.setting(name) === '0');
  if (!off) return 'The kernel must allow user namespaces. On Windows, use WSL2 rather than WSL1.';
  return `Run: echo ${off.join('=')} | sudo tee /etc/sysctl.d/60-userns.conf && sudo sysctl --system`;
}
