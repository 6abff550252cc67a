import { spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { storeFile } from "../store/open-store.ts";

/** The program with which each system opens a file. Any other system has xdg-open. */
const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

/**
 * The link holds a token, and other users can see a program's arguments. So the browser is given a private page that
 * leads on to the link. A machine may have no browser, so the caller also prints the link.
 */
export function openBrowser(folder: string, link: string): void {
  const page = join(dirname(storeFile(folder)), "open.html");
  rmSync(page, { force: true });
  writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${link}">\n`, {
    mode: 0o600,
  });
  spawn(OPENERS[process.platform] ?? "xdg-open", [page], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
