// Front matter as Claude Code takes it, which is often not YAML. Prose may be loose; a limit is read whole or refused.
import { distance } from "fastest-levenshtein";
import { parseDocument } from "yaml";
import { isMap } from "../../documents/json.ts";
import { type Stretch, slice } from "../markdown.ts";
import type { At, Problems } from "../problems.ts";
import { placesIn, type Yaml } from "../yaml.ts";

export interface Format {
  /** Keys that say what may be done. */
  limits: string[];
  others: string[];
  /** Keys that another kind of file uses for the same limit. */
  synonyms?: Record<string, string>;
}

export interface LooseFile extends Yaml {
  /** By the format's own spelling of each key. */
  data: Record<string, unknown>;
  state: "sound" | "absent" | "faulty";
  body: Stretch;
}

interface Entry {
  key: string;
  value: unknown;
  at: Yaml["at"];
}

const FRONT_MATTER = /^(\s*---[ \t]*\n)([\s\S]*?)(?<=\n)---[ \t]*(?:\n|$)/;
const KEY = /^["']?([A-Za-z][\w-]*)["']?[^\S\n]*:/;

export function readLoose(file: string, text: string, format: Format, problems: Problems): LooseFile {
  const whole = { file, line: 1, text };
  const empty = { data: {}, at: (): At => ({ file, line: 1 }), body: whole };
  const [all, opening = "", yaml = ""] = FRONT_MATTER.exec(text) ?? [];
  if (all === undefined) {
    const top = text.split(/^(?:```|~~~)/m)[0]?.split("\n", 30) ?? [];
    const index = top.findIndex((line) => /^[a-z]/.test(line) && isLimit(line, format));
    if (index < 0) return { ...empty, state: "absent" };
    const remedy =
      "Put a line of three hyphens (---) above and below the settings, at the very top of the file.";
    problems.error({ file, line: index + 1 }, `This limit is not read. ${remedy}`);
    return { ...empty, state: "faulty" };
  }

  const front = slice(whole, opening.length, opening.length + yaml.length);
  const faults: [At, string][] = [];
  const kept = new Map<string, Entry>();
  for (const entry of strictEntries(front) ?? looseEntries(front, format, faults)) {
    const key = spellingOf(entry.key, format);
    const near = format.limits.find((limit) => isSlip(entry.key, limit));
    if (key === undefined && near)
      faults.push([entry.at(), `Unknown key "${entry.key}". Did you mean "${near}"?`]);
    else if (key === undefined) problems.warning(entry.at(), notHonoured(`the key "${entry.key}"`));
    else if (!kept.has(key)) kept.set(key, entry);
    else if (format.limits.includes(key)) faults.push([entry.at(), `"${key}" stands twice. Keep one.`]);
  }
  for (const [at, message] of faults) problems.error(at, message);
  return {
    data: Object.fromEntries([...kept].map(([key, { value }]) => [key, value])),
    at: (key, ...path) => kept.get(String(key))?.at(...path) ?? empty.at(),
    state: faults.length > 0 ? "faulty" : "sound",
    body: slice(whole, all.length),
  };
}

export function notHonoured(what: string, outcome = ""): string {
  return `Pitwall does not honour ${what}.${outcome && ` ${outcome}`}`;
}

/** Prose that YAML may have taken for a list or a number. */
export function looseText(value: unknown): string {
  if (Array.isArray(value)) return value.map((part) => `[${looseText(part)}]`).join(" ");
  return isMap(value) ? JSON.stringify(value) : String(value ?? "").trim();
}

/** Undefined where the key is absent, or its value is refused. */
export function looseFlag({ data, at }: LooseFile, key: string, problems: Problems): boolean | undefined {
  if (!(key in data)) return undefined;
  const word = looseText(data[key]);
  if (/^(true|yes|on|1|false|no|off|0)$/i.test(word)) return /^(t|y|on|1)/i.test(word);
  return problems.error(at(key), `"${key}" must be true or false, not "${word}".`);
}

function spellingOf(written: string, { limits, others, synonyms = {} }: Format): string | undefined {
  const isSame = (key: string): boolean => squash(key) === squash(written);
  return [...limits, ...others].find(isSame) ?? Object.entries(synonyms).find(([key]) => isSame(key))?.[1];
}

function squash(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

function isSlip(written: string, key: string): boolean {
  const letters = (word: string): string => [...squash(word)].sort().join("");
  return (
    distance(squash(written), squash(key)) <= (key.length > 8 ? 2 : 1) || letters(written) === letters(key)
  );
}

function isLimit(line: string, format: Format): boolean {
  return format.limits.includes(spellingOf(KEY.exec(line)?.[1] ?? "", format) ?? "");
}

function strictEntries(passage: Stretch): Entry[] | undefined {
  const document = parseDocument(passage.text, { logLevel: "silent" });
  if (document.errors.length > 0) return undefined;
  try {
    const data: unknown = document.toJS() ?? {};
    if (!isMap(data)) return undefined;
    const at = placesIn(passage);
    return Object.entries(data).map(([key, value]) => ({ key, value, at: (...path) => at(key, ...path) }));
  } catch {
    // A value that starts with * is an alias to YAML.
    return undefined;
  }
}

/** Reads each key on its own, so that one that is not YAML spoils no other. */
function looseEntries(front: Stretch, format: Format, faults: [At, string][]): Entry[] {
  const parts: (Stretch & { key: string })[] = [];
  for (const [index, line] of front.text.split("\n").entries()) {
    const key = KEY.exec(line)?.[1];
    const last = parts.at(-1);
    const at = { file: front.file, line: front.line + index };
    // A description goes on over lines such as `user: "…"`.
    const isProse =
      last?.key === "description" &&
      !spellingOf(key ?? "", format) &&
      !format.limits.some((limit) => isSlip(key ?? "", limit));
    if (key && !isProse) parts.push({ ...at, key, text: `${key}: ${line.replace(KEY, "").trim()}\n` });
    else if (last) last.text += `${line}\n`;
    else if (!/^\s*(#|$)/.test(line)) faults.push([at, 'Settings are unindented lines of "key: value".']);
  }
  return parts.flatMap(({ key, ...part }): Entry[] => {
    const entries = strictEntries(part);
    if (entries?.length === 1) return entries;
    const at = { file: part.file, line: part.line };
    const text = part.text.slice(key.length + 1).trim();
    const swallowed = text.split("\n").findIndex((line, n) => n > 0 && isLimit(line.trim(), format));
    if (isLimit(part.text, format) && !/^([\w*][^\n]*)$/.test(text))
      faults.push([at, `"${key}" cannot be read. Check its quotes, brackets and indentation.`]);
    else if (swallowed > 0)
      faults.push([{ ...at, line: at.line + swallowed }, `This is read as a part of "${key}". Unindent it.`]);
    return [{ key, value: text.replace(/^(["'])(.*)\1$/s, "$2"), at: () => at }];
  });
}
