// Closes what namespaces leave open: the kernel's keyrings, sockets to a hypervisor, io_uring (whose operations no
// filter sees), and new user namespaces, in which a job would have capabilities again.

type Call = 'socket' | 'clone' | 'unshare' | 'add_key' | 'request_key' | 'keyctl';

/** Each processor's AUDIT_ARCH value and system call numbers. Both are little-endian. */
const ABIS: Record<string, { audit: number } & Record<Call, number>> = {
  x64: { audit: 0xc000003e, socket: 41, clone: 56, unshare: 272, add_key: 248, request_key: 249, keyctl: 250 },
  arm64: { audit: 0xc00000b7, socket: 198, clone: 220, unshare: 97, add_key: 217, request_key: 218, keyctl: 219 },
};
const IO_URING_SETUP = 425;
const CLONE3 = 435;
const FIRST_X32_CALL = 0x40000000;
const AF_VSOCK = 40;
const CLONE_NEWUSER = 0x10000000;

/** Offsets in the kernel's `seccomp_data`. */
const FIELD = { call: 0, abi: 4, firstArgument: 16 };
const OP = { load: 0x20, equals: 0x15, atLeast: 0x35, hasBits: 0x45, answer: 0x06 };
const ALLOW = 0x7fff0000;
const EPERM = 0x00050001;
/** As from a kernel that lacks the call, so programs fall back to an older one. */
const ENOSYS = 0x00050026;

type Instruction = [op: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (field: number): Instruction => [OP.load, 0, 0, field];
const answer = (verdict: number): Instruction => [OP.answer, 0, 0, verdict];
const when = (op: number, value: number, ...body: Instruction[]): Instruction[] => [
  [op, 0, body.length, value],
  ...body,
];

export function hasFilter(arch: string): boolean {
  return arch in ABIS;
}

/** A classic BPF program, as bubblewrap's --seccomp takes it. */
export function seccompFilter(arch: string): Buffer {
  const abi = ABIS[arch];
  if (!abi) throw new RangeError(`There is no system call filter for ${arch}.`);
  const refuseArgument = (call: number, op: number, value: number): Instruction[] =>
    when(OP.equals, call, load(FIELD.firstArgument), ...when(op, value, answer(EPERM)), answer(ALLOW));
  // The flags of clone3 lie in memory, where a filter cannot read them.
  const absent = [abi.add_key, abi.request_key, abi.keyctl, IO_URING_SETUP, CLONE3];
  return encode([
    // Another ABI has other numbers, and would pass every test below.
    load(FIELD.abi),
    [OP.equals, 1, 0, abi.audit],
    answer(ENOSYS),
    load(FIELD.call),
    ...when(OP.atLeast, FIRST_X32_CALL, answer(ENOSYS)),
    ...absent.flatMap((call) => when(OP.equals, call, answer(ENOSYS))),
    ...refuseArgument(abi.socket, OP.equals, AF_VSOCK),
    ...refuseArgument(abi.clone, OP.hasBits, CLONE_NEWUSER),
    ...refuseArgument(abi.unshare, OP.hasBits, CLONE_NEWUSER),
    answer(ALLOW),
  ]);
}

function encode(program: Instruction[]): Buffer {
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [op, skipIfTrue, skipIfFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(op, index * 8);
    bytes.writeUInt8(skipIfTrue, index * 8 + 2);
    bytes.writeUInt8(skipIfFalse, index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
