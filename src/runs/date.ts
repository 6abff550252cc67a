export function dateIn(timeZone: string | undefined, now = new Date()): string {
  // Swedish dates are YYYY-MM-DD. Intl is slow to load, so it is left alone where no zone is named.
  if (timeZone) return now.toLocaleDateString("sv", { timeZone });
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
