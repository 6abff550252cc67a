/** Lists the first few names for a message, as in "a, b, c, and 4 more". */
export function firstFew(names: unknown[], most = 5): string {
  const rest = names.length > most ? [`and ${names.length - most} more`] : [];
  return [...names.slice(0, most), ...rest].join(", ");
}
