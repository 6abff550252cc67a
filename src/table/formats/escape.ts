// Each of these keeps a text from acting as markup or as a formula.

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes only what could act as Markdown. Lines are joined, since a break could end a table row or a quotation. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\s*[\p{Cc}\u2028\u2029]\s*/gu, " ")
    .replace(/[\\`*[\]|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)/gu, "\\$&")
    .replaceAll("<", "&lt;")
    .replace(/^\s+/, " ")
    .replace(/^\s*(?:([#>=]|[-+](?!\d))|(\d+)([.)])(?=\s|$))/, (_, mark, digits, dot) =>
      mark ? `\\${mark}` : `${digits}\\${dot}`,
    );
}

export function csvCell(text: string): string {
  // A spreadsheet would run a cell that starts with one of these characters as a formula.
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(text) && !/^[-+]?\d+(\.\d+)?$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
