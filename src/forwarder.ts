// The first program in a sandbox. A copy of it lies beside that sandbox's sockets.

import { dirname } from 'node:path';
import { runForwarder } from './core/os/sandbox/forward.js';

runForwarder(dirname(process.argv[1] ?? ''));
