export function dateIn(timeZone: string | undefined, now = new Date()): string {
  // The Swedish locale writes dates as YYYY-MM-DD. Intl is slow to load, so it is used only if a zone is named.
  if (timeZone) return now.toLocaleDateString("sv", { timeZone });
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
