// Runs each processor's filter in a small interpreter, since a kernel can run only its own.
import { describe, expect, it } from 'vitest';
import { seccompFilter } from '../../../../src/core/os/sandbox/seccomp.js';

function verdict(filter, abi, call, argument = 0) {
  let held;
  for (let at = 0; ; at += 8) {
    const [op, value] = [filter.readUInt16LE(at), filter.readUInt32LE(at + 4)];
    if (op === 0x06) return { 2147418112: 'allow', 327681: 'EPERM', 327718: 'ENOSYS' }[value];
    if (op === 0x20) held = { 0: call, 4: abi, 16: argument }[value];
    else at += 8 * filter[at + ({ 21: held === value, 53: held >= value, 69: held & value }[op] ? 2 : 3)];
  }
}

describe.each([
  { arch: 'x64', abi: 0xc000003e, older: 0x40000003, keys: 248, socket: 41, namespaces: [56, 272] },
  { arch: 'arm64', abi: 0xc00000b7, older: 0x40000028, keys: 217, socket: 198, namespaces: [220, 97] },
])('the filter for $arch', ({ arch, abi, older, keys, socket, namespaces }) => {
  const filter = seccompFilter(arch);
  const refused = (argument) =>
    [...Array(500).keys()].filter((call) => verdict(filter, abi, call, argument) !== 'allow');
  const always = [keys, keys + 1, keys + 2, 425, 435];

  it('refuses keyrings, io_uring, vsock and user namespaces, and nothing else', () => {
    expect(refused(2)).toEqual(always);
    expect(new Set(refused(40))).toEqual(new Set([...always, socket]));
    expect(new Set(refused(0x10000011))).toEqual(new Set([...always, ...namespaces]));
  });

  it('refuses other ABIs', () => {
    expect([verdict(filter, older, 1), verdict(filter, abi, 0x40000001)]).toEqual(['ENOSYS', 'ENOSYS']);
  });
});
