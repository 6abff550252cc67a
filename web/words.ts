// Figures and times, as a person reads them.

export function when(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function day(time: string): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short", year });
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms >= 7_200_000) return `${Math.round(ms / 3_600_000)} h`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

/** `unpriced` are the models whose calls are left out of `usd`, because their price is not known. */
export function spend(
  { input, output, usd }: { input: number; output: number; usd: number | null },
  unpriced: string[] = [],
): string {
  if (input + output === 0) return "";
  const tokens = `${(input + output).toLocaleString()} tokens`;
  if (unpriced.length === 0) return usd ? `${tokens}, ${dollars(usd)}` : tokens;
  return usd
    ? `${tokens}, ${dollars(usd)} without ${unpriced.join(", ")} (price not known)`
    : `${tokens}, price not known`;
}

/** Returns the start of a text, as one short line. A diff that opens it is given as its file's name. */
export function gistOf(text: string): string {
  const named = text.trim().replace(/^(.*)\s+--- .*\n\+\+\+ (.*)/, "$1 $2\n\n");
  const [first = ""] = named.split(/\n\s*\n/, 1);
  const letters = [...first.slice(0, 1000).replace(/\s+/g, " ")];
  return letters.length > 100 ? `${letters.slice(0, 99).join("")}…` : letters.join("");
}

/** Returns the start of a Markdown text on one line, without the marks of its headings, lists, bold words and links. */
export function excerptOf(markdown: string): string {
  const start = markdown.slice(0, 500);
  return start.replace(/^(#+|[-*>]) +|\*\*|\[|\]\([^)]*\)/gm, "").replace(/\s+/g, " ");
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

/** From a name such as red-flags. */
export function heading(name: string): string {
  return name.replace(/[-_]/g, " ").replace(/^./, (letter) => letter.toUpperCase());
}

/** Returns a file's name. It is not for an item's key, since 2025/17 and 2026/17 are two items. */
export function nameOf(file: string): string {
  return file.split("/").at(-1) ?? file;
}

const KINDS: Record<string, string> = {
  ask: "Message",
  ruling: "Decision on a proposal",
  calibrate: "Calibrating",
  monitor: "Monitoring",
  new: "Drafting a job",
  preview: "Trying an edit",
};

export function titleOf(run: {
  kind: string;
  name: string;
  key: string | null;
  about: string | null;
}): string {
  const { kind, name, key, about } = run;
  if (key) return key;
  const subject = about && gistOf(about);
  if (kind === "job" || kind === "for-each")
    return subject ? `${heading(name)}: ${subject}` : `Run of ${name}`;
  const what = subject ?? (kind === "ruling" ? "" : name);
  return `${KINDS[kind] ?? heading(kind)}${what && `: ${what}`}`;
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
