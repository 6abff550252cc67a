import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";

const PACKAGES = { bwrap: "bubblewrap", rg: "ripgrep", dovecot: "dovecot-imapd" };

/** What the sandbox runs on. */
export const SANDBOX = ["bwrap", "socat", "rg"];

/**
 * For `describe.skipIf(needs("git"))`: true, with a word on how to get it, if a program is missing.
 * In CI a suite must not pass by being skipped, so there it also adds a failing test.
 */
export function needs(...programs) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const missing = programs.filter((name) => !folders.some((folder) => existsSync(join(folder, name))));
  if (missing.length === 0) return false;
  const packages = missing.map((name) => PACKAGES[name] ?? name).join(" ");
  const remedy = `These tests need ${missing.join(", ")}: sudo apt-get install ${packages}`;
  if (!process.env.CI) process.stderr.write(`Skipped. ${remedy}\n`);
  else {
    describe("system programs", () => {
      test(`${missing.join(", ")} installed`, () => {
        throw new Error(remedy);
      });
    });
  }
  return true;
}
