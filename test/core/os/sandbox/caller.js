// `caller.js NAME ARGUMENTS` calls one function of the sandbox and prints the outcome, so that any user can be the owner.
import { createServer } from 'node:http';
import { describeCaps } from '../../../../src/core/os/sandbox/caps.js';
import { listenForSandbox, measureSandbox, removeSandboxFolder } from '../../../../src/core/os/sandbox/folder.js';
import { writeHomeFile } from '../../../../src/core/os/sandbox/home.js';
import { sandboxLaunch } from '../../../../src/core/os/sandbox/launch.js';
import { probeSandbox } from '../../../../src/core/os/sandbox/probe.js';
import { endSandbox } from '../../../../src/core/os/sandbox/processes.js';
import { startProxy } from '../../../../src/core/os/sandbox/proxy.js';
import { carrySettings } from '../../../../src/core/os/sandbox/settings.js';
import { findToolchains } from '../../../../src/core/os/sandbox/toolchains.js';

/** Goes on until it is killed. */
async function supervise(sandbox, answer, allowed) {
  const model = createServer((_, response) => response.end(answer));
  await listenForSandbox(sandbox, 'model', model);
  await startProxy(sandbox, { allowed: () => allowed, onRefused() {} });
}

const functions = {
  ...{ carrySettings, describeCaps, endSandbox, findToolchains, measureSandbox, probeSandbox },
  ...{ removeSandboxFolder, sandboxLaunch, supervise, writeHomeFile },
};
const [name, args] = process.argv.slice(2);
try {
  console.log(JSON.stringify({ value: await functions[name](...JSON.parse(args)) }));
} catch ({ code, message }) {
  console.log(JSON.stringify({ error: { code, message } }));
}
