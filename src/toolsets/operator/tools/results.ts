import { number, string, stringOrNull } from '../../declare/results.js';

export const outcome = { returncode: number, stdout: string, stderr: string };
export const backup = stringOrNull;
