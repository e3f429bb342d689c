// Result fields that several operator tools share.
import * as z from 'zod';
import { anyObject, number, string, stringOrNull } from '../../declare/results.js';

export const strings = z.array(string);
export const objects = z.array(anyObject);
export const outcome = { returncode: number, stdout: string, stderr: string };
export const backup = stringOrNull;
