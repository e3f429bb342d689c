import { integer, MAX_WAIT_SECONDS, optionalText } from '../../declare/arguments.js';

export const requestId = optionalText(
  'Your own id for this job (letters, digits, _ and -). With it, a retry returns the first job and starts no second.',
);

export const blockingWait = integer(
  [0, MAX_WAIT_SECONDS],
  25,
  'Wait up to this long (0 to 60). If the job is not over by then, it goes on and you get its id.',
);
