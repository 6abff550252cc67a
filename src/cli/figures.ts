// Numbers, as a person is shown them.

/** `usd` is null if the price is not known. */
export function dollars(usd: number | null): string {
  return usd === null ? "price unknown" : `$${usd === 0 ? 0 : usd.toFixed(usd < 1 ? 4 : 2)}`;
}

export function secondsOf(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function timeOf(iso: string): string {
  return new Date(iso).toLocaleString("sv").slice(0, 16);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function signed(amount: number, digits = 0): string {
  const rounded = Number(amount.toFixed(digits));
  return rounded > 0 ? `+${rounded}` : `${rounded}`;
}
