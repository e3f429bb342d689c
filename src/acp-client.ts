// Talks to an ACP agent for one job, inside the sandbox: `acp-client.cjs ORDERS_FILE`, with the prompt on stdin.

import { runClient } from './core/agents/acp/client/client.js';

void runClient(process.argv[2] ?? '');
