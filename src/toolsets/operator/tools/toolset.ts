import { commandTools } from './commands.js';
import { cronTools } from './cron.js';
import type { OperatorTool } from './declare.js';
import { fileTools } from './files.js';
import { healthTools } from './health.js';
import { policyTools } from './policy.js';
import { recallTools } from './recall.js';
import { settingTools } from './settings.js';
import { skillTools } from './skills.js';

export const tools: OperatorTool[] = [
  ...policyTools,
  ...healthTools,
  ...cronTools,
  ...skillTools,
  ...recallTools,
  ...settingTools,
  ...fileTools,
  ...commandTools,
];
