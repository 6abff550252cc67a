// A key is a secret in the harness's .env. This file sets one and tells which are set, and never returns a value.
import { appendFileSync, existsSync, lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual, parseEnv } from "node:util";
import { decodeText } from "../documents/text.ts";
import { BUILT_IN_PROVIDERS } from "../harness/engines.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { namesIn } from "../harness/variables.ts";
import { keyVariablesOf } from "../models/http/endpoint.ts";
import { replaceFile } from "../tools/files/contents.ts";

export interface Key {
  name: string;
  /** Where its value comes from, or null if it is not set. The process's environment wins over the file. */
  source: "file" | "environment" | null;
}

/** Lists the keys that the harness names, those of the built-in providers, and all others in .env. */
export function listKeys(
  folder: string,
  { providers, servers, mail, notify, database }: LoadedHarness,
): Key[] {
  const inFile = parseEnv(readEnvFile(folder));
  const names = [
    ...namesIn(JSON.stringify([providers, servers, mail, notify, database])),
    ...BUILT_IN_PROVIDERS.flatMap((provider) => keyVariablesOf(provider).slice(0, 1)),
    ...Object.keys(inFile),
  ];
  return [...new Set(names)].map((name) => ({
    name,
    source: process.env[name] ? "environment" : inFile[name] ? "file" : null,
  }));
}

/** An empty value removes the key. The file's other lines stay. The next use of the harness has the new value. */
export function setKey(folder: string, name: string, given: string): void {
  const value = given.trim();
  if (!/^[A-Za-z]\w{0,99}$/.test(name))
    throw new PitwallError("A key's name is made of letters, digits and _, such as OPENAI_API_KEY.");
  if (/\p{C}/u.test(value))
    throw new PitwallError("A key is one line, with no invisible characters. Copy it again.");
  if (value && process.env[name] !== undefined)
    throw new PitwallError(
      `${name} is set in the environment in which Pitwall was started, and that wins over .env. Change it there.`,
    );
  const absolute = join(realpathSync.native(folder), ".env");
  if (lstatSync(absolute, { throwIfNoEntry: false })?.isFile() === false)
    throw new PitwallError(".env is a link or a folder, so it was left alone. Set the key there by hand.");

  const text = withKey(readEnvFile(folder), name, value);
  ignoreKeys(folder);
  // A file that is replaced keeps its permissions, so a new one is first made for its owner alone.
  writeFileSync(absolute, "", { flag: "a", mode: 0o600 });
  replaceFile({ absolute, named: absolute, relative: ".env" }, text);
}

/** Keeps .env out of git. A .gitignore that is a link is left alone, since it may lead out of the harness. */
export function ignoreKeys(folder: string): void {
  const file = join(folder, ".gitignore");
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const listed = existsSync(file) ? readFileSync(file, "utf8") : "";
  if (!/^\/?\.env\*?\s*$/m.test(listed)) appendFileSync(file, /[^\n]$/.test(listed) ? "\n.env\n" : ".env\n");
}

function readEnvFile(folder: string): string {
  const file = join(folder, ".env");
  if (!existsSync(file)) return "";
  const text = decodeText(readFileSync(file));
  if (text.ok) return text.value;
  throw new PitwallError(`.env cannot be read. ${text.problem}`);
}

function withKey(text: string, name: string, value: string): string {
  const entry = new RegExp(`^[ \\t]*(export +)?${name}[ \\t]*=[ \\t]*((["'\`])[^]*?\\3)?.*\\n?`, "gm");
  const { [name]: _old, ...others } = parseEnv(text);
  const wanted = value ? { ...others, [name]: value } : others;
  // A .env has no escapes, so each way of quoting is tried until the file reads back as it should.
  const fitting = ["", "'", '"', "`"]
    .map((quote) => {
      const lines = value ? [`${name}=${quote}${value}${quote}\n`] : [];
      const replaced = text.replace(/(?<=.)$(?!\n)/, "\n").replace(entry, () => lines.pop() ?? "");
      return replaced + lines.join("");
    })
    .find((next) => isDeepStrictEqual({ ...parseEnv(next) }, wanted));
  if (fitting !== undefined) return fitting;
  throw new PitwallError(`${name} cannot be written without harm to .env. Check the quotes in both.`);
}
