import { BridgeError } from '../../../core/base/errors.js';
import { parseJson } from '../../../core/base/text/json.js';
import { runProgram } from '../../../core/os/run.js';
import type { Allowed } from './scope.js';

/** Self-contained formats only: a playlist would make ffprobe open whatever files or addresses it names. */
const FORMATS = [
  'wav',
  'w64',
  'aiff',
  'au',
  'caf',
  'flac',
  'ogg',
  'mp3',
  'aac',
  'ac3',
  'ape',
  'wv',
  'amr',
  'xwma',
  'fsb',
  'adx',
  'mov',
  'matroska',
  'avi',
  'asf',
  'flv',
  'mpeg',
  'mpegts',
  'bink',
  'smk',
  'gif',
  'apng',
  'png_pipe',
  'jpeg_pipe',
  'bmp_pipe',
  'webp_pipe',
  'tiff_pipe',
  'dds_pipe',
];

const ENTRIES =
  'format=format_name,duration,bit_rate:format_tags:stream=codec_type,codec_name,sample_rate,channels,width,height';

export async function probeMedia(file: Allowed): Promise<unknown> {
  const held = file.path.replace('/self/', `/${process.pid}/`);
  const args = ['-v', 'error', '-format_whitelist', FORMATS.join(), '-of', 'json', '-show_entries', ENTRIES, held];
  const { exitCode, stdout } = await runProgram('ffprobe', args, { timeoutMs: 30_000, maxBytes: 65_536 });
  if (exitCode === 0) return parseJson(stdout.toString());
  const message = 'The file is not audio, video or an image in a format that may be probed.';
  throw new BridgeError('invalid_argument', message, 'Look at it with get_file_metadata.');
}
