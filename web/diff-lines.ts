// A unified diff, with its headers put into words for people who have never seen one.

export interface DiffLine {
  text: string;
  tone: "file" | "place" | "added" | "removed" | "";
}

const NO_FILE = "/dev/null";
/** A removed line may also start with "--- ", so only the three lines together are a file's header. */
const HEADER = /^--- (.*?)\t?\n\+\+\+ (.*?)\t?\n(?=@@ )/m;

export function linesOfDiff(diff: string): DiffLine[] {
  const [opening = "", ...rest] = diff.trimEnd().split(HEADER);
  const lines = linesIn(opening);
  for (let at = 0; at < rest.length; at += 3) {
    const [from = "", to = "", hunks = ""] = rest.slice(at, at + 3);
    const isWhole = from === NO_FILE || to === NO_FILE;
    lines.push({ text: titleOf(from, to), tone: "file" }, ...linesIn(hunks).slice(isWhole ? 1 : 0));
  }
  return lines;
}

function titleOf(from: string, to: string): string {
  if (from === NO_FILE) return `New file: ${to}`;
  if (to === NO_FILE) return `Removed file: ${from}`;
  return from === to ? to : `${from} → ${to}`;
}

function linesIn(part: string): DiffLine[] {
  return (part === "" ? [] : part.replace(/\n$/, "").split("\n")).map((text) => {
    const start = /^@@ -\S+ \+(\d+)/.exec(text)?.[1];
    if (start) return { text: `From line ${start}`, tone: "place" };
    if (text.startsWith("diff ")) return { text, tone: "place" };
    return { text, tone: text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "" };
  });
}
