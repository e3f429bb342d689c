/**
 * As `Promise.all`, but a failure is thrown only once all have ended. It is for work in a folder that the caller
 * removes after a failure.
 */
export async function allEnded<Work extends readonly unknown[] | []>(
  work: Work,
): Promise<{ -readonly [Index in keyof Work]: Awaited<Work[Index]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
