// The campaign has a PID namespace of its own, so every process in sight here is one of its own.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export function listPids() {
  return readdirSync('/proc').map(Number).filter(Boolean);
}

/** Empty if the process is gone. */
export function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** The pid in the bridge's `pid:start time`, if it is still that very process. */
export function livePid(identity) {
  const [pid, startTicks] = identity?.split(':') ?? [];
  return pid && statOf(pid)[19] === startTicks ? Number(pid) : undefined;
}

/** The process and its first child, that one's first child, and so on. */
export function lineOf(pid) {
  const parents = listPids().map((child) => ({ child, parent: Number(statOf(child)[1]) }));
  const line = [];
  for (let next = pid; next; next = parents.find(({ parent }) => parent === line.at(-1))?.child) line.push(next);
  return line;
}

export function hasOtherMounts(pid) {
  try {
    return readlinkSync(`/proc/${pid}/ns/mnt`) !== readlinkSync('/proc/self/ns/mnt');
  } catch {
    return false;
  }
}

export function signal(pid, name) {
  try {
    return pid !== undefined && process.kill(pid, name);
  } catch {
    return false;
  }
}

function statOf(pid) {
  return readProc(pid, 'stat').split(') ').at(-1).split(' ');
}
