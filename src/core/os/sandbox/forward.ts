// Runs inside the sandbox, with no more rights than the job. Once the job has started, nothing here is a guard.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ENTRANCE, type Plan } from './sandbox.js';
import { splice } from './splice.js';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
const O_CLOEXEC = 0o2000000;
const NOT_STARTED = 127;

/** Leads ports of the job's own loopback to the sockets in `folder`, runs the job's program, and ends as that does. */
export async function runForwarder(folder: string): Promise<void> {
  closeInheritedFiles();
  const plan: Plan = JSON.parse(readFileSync(join(folder, 'plan.json'), 'utf8'));
  await Promise.all(Object.entries(plan.ports).map(([name, port]) => forward(port, join(folder, `${name}.sock`))));
  if (plan.entrance) admit(join(folder, `${ENTRANCE}.sock`), plan.entrance);
  // Not through `process.stdin`, which would read ahead and take the start of the program's own input.
  if (plan.held && readSync(0, Buffer.alloc(1)) === 0) process.exit(NOT_STARTED);
  run(plan);
}

/** Whatever started the bridge may have left it a file or socket, which Node and bubblewrap both hand on. */
function closeInheritedFiles(): void {
  for (const fd of readdirSync('/proc/self/fdinfo').map(Number)) {
    const info = `/proc/self/fdinfo/${fd}`;
    if (fd <= 2 || !existsSync(info)) continue;
    const flags = Number.parseInt(/^flags:\s*(\d+)/m.exec(readFileSync(info, 'utf8'))?.[1] ?? '0', 8);
    // Node opens all of its own with this flag.
    if (!(flags & O_CLOEXEC)) closeSync(fd);
  }
}

function forward(port: number, path: string): Promise<unknown> {
  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (client) => splice(client, connect({ ...options, path })));
  return once(server.listen(port, '127.0.0.1'), 'listening');
}

/** Keeps one spare connection to the host. When a request arrives on it, it is led to `port`, and replaced. */
function admit(path: string, port: number): void {
  const spare = connect({ path, allowHalfOpen: true }).on('error', () => {});
  spare.once('readable', () => {
    if (spare.readableLength === 0) return;
    splice(spare, connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true }));
    admit(path, port);
  });
}

/** Exit codes are those of a shell: 127 if the program did not start, and 128 plus the signal that ended it. */
function run({ file, args, env }: Plan): void {
  for (const signal of PASSED_ON) process.on(signal, () => child.kill(signal));
  // In a group of its own, so that a program which signals its whole group is not sent the signal twice.
  const child = spawn(file, args, { env, stdio: 'inherit', detached: true });
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  child.on('error', ({ code }: NodeJS.ErrnoException) => {
    console.error(`${file} could not be started in the sandbox (${code}).`);
    process.exit(NOT_STARTED);
  });
}
