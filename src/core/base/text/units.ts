/** Local time, to the second, with its distance from UTC: `2026-03-01 14:05:09 UTC+5:30`. */
export function formatTime(unixSeconds: number): string {
  const time = new Date(unixSeconds * 1000);
  const [, offset = ''] = time.toLocaleString('en', { timeZoneName: 'shortOffset' }).split('GMT');
  return `${time.toLocaleString('sv-SE')} UTC${offset === '+0' ? '' : offset}`;
}

export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 120) return `${whole} s`;
  if (whole < 7200) return `${Math.floor(whole / 60)} min`;
  return whole < 172_800 ? `${Math.floor(whole / 3600)} h` : `${Math.floor(whole / 86_400)} d`;
}

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
