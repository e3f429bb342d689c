import type { Tool } from '../../declare/tool.js';
import { batchTools } from './batches.js';
import { health } from './health.js';
import { jobTools } from './jobs.js';
import { delegateTrusted } from './trusted.js';

export const tools: Tool[] = [health, ...batchTools, ...jobTools, delegateTrusted];
